fn main() -> std::process::ExitCode {
    prominent::cli::main()
}
