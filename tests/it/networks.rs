//! The networks against timm 1.0.27 and transformers 5.17 on PyTorch 2.10, which gave these values.

use blobs::weights::Weights;
use image::{Rgb, RgbImage};
use services::models::features::Networks;
use vision::FeatureKind;

use crate::features::unwatched;

/// Five evenly spread values, then the mean magnitude of all.
type Digest = [f32; 6];

#[track_caller]
fn assert_matches(values: &[f32], expected: Digest) {
    let magnitude = values
        .iter()
        .map(|value| f64::from(value.abs()))
        .sum::<f64>()
        / values.len() as f64;
    let found: Digest = std::array::from_fn(|i| {
        *values
            .get(i * values.len() / 5 + 7)
            .unwrap_or(&(magnitude as f32))
    });
    let tolerance = 1e-5 + 1e-4 * expected[5];
    assert!(
        found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < tolerance),
        "{found:?}"
    );
}

fn networks() -> Networks {
    let folder = std::env::var_os("PROMINENT_WEIGHTS_DIR").map(Into::into);
    Networks::new(Weights::new(folder, &std::env::temp_dir()))
}

async fn check(kind: FeatureKind, vector: Digest, map: Digest) {
    let pattern = |x: u32, y: u32| [x * y / 97, 3 * x + y, (x / 16 + y / 24) % 2 * 200 + 20];
    let image = RgbImage::from_fn(224, 224, |x, y| Rgb(pattern(x, y).map(|level| level as u8)));
    let trunk = networks().trunk(kind, &unwatched).await.unwrap().unwrap();
    let [alone, together] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| trunk.read(&image))
    });
    assert_eq!(
        alone.vector, together.vector,
        "the thread count must not matter"
    );
    assert_matches(&alone.vector, vector);
    let (rows, columns, channels) = alone.map.dim();
    assert_eq!(kind.map_shape(), Some((rows * columns, channels)));
    assert_matches(&Vec::from_iter(alone.map), map);
}

#[tokio::test]
#[ignore = "downloads model weights"]
async fn resnet18_matches_timm() {
    let vector = [0.01032, 0.05014, 0.02989, 0.0547, 0.07149, 0.095112];
    check(
        FeatureKind::Resnet18,
        vector,
        [0.48047, 0.0, 0.0, 0.0, 1.16646, 0.859001],
    )
    .await;
}

#[tokio::test]
#[ignore = "downloads model weights"]
async fn dinov2_matches_transformers() {
    let vector = [3.66104, -1.28017, -0.94341, -4.27949, 1.47123, 1.940076];
    check(
        FeatureKind::Dinov2,
        vector,
        [0.04173, 2.15615, -2.6809, -0.77489, -0.98952, 1.728292],
    )
    .await;
}

#[tokio::test]
#[ignore = "downloads model weights"]
async fn siglip_matches_transformers_on_an_image() {
    let vector = [-0.00504, 0.02078, -0.01562, 0.02214, -0.01273, 0.018946];
    check(
        FeatureKind::Siglip,
        vector,
        [0.22496, 0.36256, -0.37268, -0.56776, 0.99004, 0.970543],
    )
    .await;
}

#[tokio::test]
#[ignore = "downloads model weights"]
async fn siglip_matches_transformers_on_plain_and_awkward_text() {
    let tower = networks().text(&unwatched).await.unwrap();
    let plain = tower.embed("a photo of a very shiny shoe");
    assert_matches(
        &plain,
        [0.00304, -0.01118, -0.01849, 0.04377, -0.05037, 0.020262],
    );
    let awkward = tower.embed("A photo of a VERY high-heeled, Über-élégant 靴 (size 42½)!");
    assert_matches(
        &awkward,
        [0.02384, -0.00927, 0.00294, 0.01633, -0.02922, 0.018859],
    );
}
