//! Zips of images, and files past the limits.

use std::io::{Read, Write, repeat};

use crate::leads::client::zip_of;
use crate::support::Project;

#[tokio::test]
async fn a_zip_gives_its_images_finds_duplicates_and_writes_nowhere_else() {
    let project = Project::new();
    project.write_images("images", 4);
    let image = |n| std::fs::read(project.path(format!("images/img00{n}.png"))).unwrap();
    let outside = project.path("escaped.png").display().to_string();
    let files = [
        ("boots/a.png", image(0)),
        ("boots\\b.png", image(1)),
        ("copy of a.png", image(0)),
        ("__MACOSX/boots/._a.png", vec![0; 9]),
        ("../escaped.png", image(2)),
        (&outside, image(3)),
    ];
    project.write("photos.zip", zip_of(&files));
    let said = project.output("study create s --images photos.zip --folds 1");
    let said = String::from_utf8([said.stdout, said.stderr].concat()).unwrap();
    assert!(said.contains("copy of a.png"), "{said}");
    let names: Vec<String> = project
        .rows("SELECT name FROM images WHERE name NOT LIKE '%escaped%' ORDER BY name")
        .await;
    assert_eq!(names[..2], ["boots/a.png", "boots/b.png"]);

    project.run("export s --images --out deep/out");
    for entry in walkdir::WalkDir::new(project.path(""))
        .into_iter()
        .flatten()
    {
        let is_inside = entry.path().starts_with(project.path("deep/out/images"));
        assert!(is_inside || entry.file_name() != "escaped.png", "{entry:?}");
    }
}

#[test]
fn what_unpacks_too_far_or_has_no_end_of_row_is_refused() {
    let project = Project::with_study(2, "");
    let mut zip = zip::ZipWriter::new(std::fs::File::create(project.path("huge.zip")).unwrap());
    zip.start_file("huge.png", zip::write::SimpleFileOptions::default())
        .unwrap();
    std::io::copy(&mut repeat(0).take(130 << 20), &mut zip).unwrap();
    zip.finish().unwrap();
    project.refuses("image add s huge.zip", "unpacks to more than 128 MiB");

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(b"left,right\n\"").unwrap();
    std::io::copy(&mut repeat(b'a').take(20 << 20), &mut gzip).unwrap();
    project.write("open.csv.gz", gzip.finish().unwrap());
    project.refuses(
        "import s pairs open.csv.gz",
        "longer than the limit of 16 MiB",
    );
}
