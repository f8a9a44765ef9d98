//! Making studies and sampling their tasks.

use std::io::Cursor;

use image::{ImageFormat, RgbImage};
use serde_json::json;

use crate::support::{Project, SHOE_ATTRIBUTES, http};

fn encoded(format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_fn(40, 20, |x, _| image::Rgb([x as u8 * 6, 0, 0]))
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

/// A JPEG whose EXIF says "turn me a quarter" and carries a secret.
fn sideways_jpeg() -> Vec<u8> {
    let exif =
        b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0secret place";
    let plain = encoded(ImageFormat::Jpeg);
    [
        &plain[..2],
        b"\xff\xe1",
        &(exif.len() as u16 + 2).to_be_bytes(),
        exif,
        &plain[2..],
    ]
    .concat()
}

#[tokio::test]
async fn nested_images_are_turned_upright_and_stripped_and_a_broken_one_is_named() {
    let project = Project::new();
    project.write("in/a/deep/turned.JPG", sideways_jpeg());
    project.write("in/b.webp", encoded(ImageFormat::WebP));
    project.write("in/c.png", encoded(ImageFormat::Png));
    project.write("in/broken.jpg", "not an image");
    project.write("in/notes.txt", "passed over");
    project.write("in/._c.png", "passed over");

    let created = project.json("study create s --images in");
    assert_eq!(created["skipped"].as_array().unwrap().len(), 1);
    assert_eq!(created["skipped"][0]["name"], "broken.jpg");
    let images: Vec<(String, String)> = project
        .rows("SELECT name, display FROM images ORDER BY id")
        .await;
    assert_eq!(
        Vec::from_iter(images.iter().map(|(name, _)| name)),
        ["a/deep/turned.JPG", "b.webp", "c.png"]
    );

    let server = project.serve("");
    let get = async |hash: &str| {
        http()
            .get(format!("{}/i/{hash}.jpg", server.url))
            .send()
            .await
            .unwrap()
    };
    let served = get(&images[0].1).await.bytes().await.unwrap();
    assert_eq!(
        image::load_from_memory(&served)
            .unwrap()
            .to_rgb8()
            .dimensions(),
        (20, 40)
    );
    assert!(!served.windows(6).any(|bytes| bytes == b"secret"));
    let original: Vec<String> = project
        .rows("SELECT original FROM images ORDER BY id")
        .await;
    assert_eq!(get(&original[0]).await.status(), 404);
}

#[test]
fn a_bad_request_says_what_to_do_and_leaves_nothing_behind() {
    let project = Project::with_study(4, "");
    project.write("twice.txt", "tall\nTall\n");
    project.write("empty/readme.txt", "");
    project.refuses("study create s --images images", "exists already");
    project.refuses("study create t --images missing", "missing: No such file");
    project.refuses("study create t --images empty", "no usable image");
    project.refuses(
        "study create t --images images --attributes twice.txt",
        "twice.txt, line 2",
    );
    project.refuses(
        "study create t --images images --judges 0",
        "\"judges\" is 0",
    );
    project.refuses("study create ../t --images images", "has a slash");
    project.refuses("sample s --count 7", "Only 6 more prominence tasks");
    project.refuses(
        "sample s --count 1 --question dominance",
        "Import a categories file",
    );
    assert_eq!(project.output("sample s").status.code(), Some(2));
    assert_eq!(project.json("study list").as_array().unwrap().len(), 1);
    assert_eq!(project.json("study show s")["progress"], json!([]));
}

#[tokio::test]
async fn the_same_seed_draws_the_same_pairs_inside_folds() {
    let project = Project::new();
    project.write_images("images", 40);
    project.write("attributes.txt", SHOE_ATTRIBUTES);
    for (study, seed) in [("a", 1), ("b", 1), ("c", 2)] {
        project.run(&format!(
            "study create {study} --images images --attributes attributes.txt"
        ));
        project.run(&format!("sample {study} --count 20 --seed {seed}"));
        project.run(&format!("sample {study} --count 40 --seed {seed}"));
    }
    let drawn: Vec<(Vec<String>, bool)> = project
        .rows("SELECT array_agg(l.name || r.name ORDER BY t.id), bool_and(l.fold = r.fold) FROM tasks t
               JOIN images l ON l.id = left_image JOIN images r ON r.id = right_image
               GROUP BY t.study_id ORDER BY t.study_id")
        .await;
    assert!(
        drawn
            .iter()
            .all(|(pairs, inside_folds)| pairs.len() == 60 && *inside_folds)
    );
    assert_eq!(drawn[0], drawn[1]);
    assert_ne!(drawn[0], drawn[2]);
}
