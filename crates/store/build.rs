fn main() {
    // The migrations are embedded, and cargo would not notice a new one by itself.
    println!("cargo:rerun-if-changed=../../migrations");
}
