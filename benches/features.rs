//! Times each kind of features on one thread, where the time taken is the CPU time.
//!
//! `cargo bench --bench features`. It downloads the weights if need be. `onnxruntime_peer.py` beside
//! this file times the same networks in the same way.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use blobs::weights::Weights;
use image::{Rgb, RgbImage};
use services::config;
use services::models::features::Networks;
use vision::FeatureKind;

const RUNS: usize = 31;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let folder = std::env::var_os("PROMINENT_WEIGHTS_DIR").map(Into::into);
    let networks = Networks::new(Weights::new(folder, &config::default_data_dir()));
    let image = RgbImage::from_fn(224, 224, |x, y| Rgb([x as u8, y as u8, (x * y) as u8]));

    pool.install(|| report(FeatureKind::Gist, || vision::gist_and_colour(&image)));
    for &kind in FeatureKind::ALL {
        if let Some(trunk) = networks.trunk(kind, &|_| Arc::new(|_, _| ())).await? {
            pool.install(|| report(kind, || trunk.read(&image).vector));
        }
    }
    Ok(())
}

fn report(kind: FeatureKind, describe: impl Fn() -> Vec<f32>) {
    let mut times = [(); RUNS].map(|()| {
        let started = Instant::now();
        black_box(describe());
        started.elapsed().as_secs_f64() * 1e3
    });
    times.sort_by(f64::total_cmp);
    println!(
        "{kind:9} median {:6.1} ms, fastest {:6.1} ms",
        times[RUNS / 2],
        times[0]
    );
}
