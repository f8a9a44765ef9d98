use serde_json::{Value, json};

use super::drawn::{Drawn, bars};

#[test]
fn a_model_predicts_for_images_that_were_never_in_the_study() {
    let project = Drawn::bars(3).project;
    project.run("train s");
    bars(&[0.5, 0.9, 0.5])
        .save(project.path("tall.png"))
        .unwrap();
    bars(&[0.55, 0.1, 0.45])
        .save(project.path("short.png"))
        .unwrap();
    std::fs::copy(project.path("images/7.png"), project.path("copy.png")).unwrap();
    project.write(
        "pairs.csv",
        "left,right\ntall.png,short.png\nshort.png,tall.png\n7.png,9.png\ncopy.png,9.png\n",
    );

    let rows = project.json("predict s pairs.csv");
    let (top, swapped) = (&rows[0]["differences"][0], &rows[1]["differences"][0]);
    assert_eq!(
        [
            &rows[0]["left"],
            &top["attribute"],
            &top["more"],
            &swapped["more"]
        ],
        ["tall.png", "a1", "left", "right"]
    );
    assert!(
        top["confidence"].as_f64().unwrap() > 0.8 && top["confidence"] == swapped["confidence"]
    );
    assert_eq!(rows[2]["differences"], rows[3]["differences"]);

    project.write("broken.png", "not an image");
    project.write("bad.csv", "left,right\n7.png,broken.png\n");
    project.refuses("predict s bad.csv", "broken.png");
    project.write("bad.csv", "left,right\n7.png,9.png\n7.png,absent.png\n");
    project.refuses("predict s bad.csv", "row 3");
}

#[test]
fn each_attribute_takes_its_own_route_and_a_run_repeats_on_any_thread_count() {
    let drawn = Drawn::bars(3);
    let scores = drawn
        .truth
        .iter()
        .enumerate()
        .map(|(n, strengths)| format!("{n}.png,{}", strengths[1]));
    drawn.import("scores", "image,a1", scores);
    let train = |threads: &str| {
        let output = drawn
            .project
            .command("--json train s --seed 5")
            .env("RAYON_NUM_THREADS", threads)
            .output();
        serde_json::from_slice::<Value>(&output.unwrap().stdout).unwrap()
    };
    let (one, many) = (train("1"), train("4"));
    let routes: Vec<&Value> = (0..3)
        .map(|m| &one["setup"]["routes"][m]["ranker"])
        .collect();
    assert_eq!(routes, ["svm", "imported", "svm"]);
    assert_eq!(
        (&one["file"], &one["setup"]),
        (&many["file"], &many["setup"])
    );

    drawn.project.run("image withdraw s 3.png");
    let after = train("1");
    assert_ne!(after["setup"]["input_hash"], one["setup"]["input_hash"]);
    assert!(
        after["setup"]["notes"][0]
            .as_str()
            .unwrap()
            .contains("withdrawn images")
    );
}

#[tokio::test]
async fn models_are_listed_compared_and_refused_when_from_a_newer_release() {
    let drawn = Drawn::bars(3);
    drawn.import_truth("features");
    let project = &drawn.project;
    let good = project.json("train s")["run"].clone();
    let poor = project.json("train s --pca 1 --model paper")["run"].clone();
    assert_eq!(project.json("model list s")[0]["accuracy"], Value::Null);

    let compared = project.json(&format!("model compare s {good} {poor}"));
    assert!(
        compared["low"].as_f64().unwrap() > 0.1 && compared["p"].as_f64().unwrap() < 0.001,
        "{compared}"
    );
    let listed = project.json("model list s");
    assert_eq!([&listed[0]["run"], &listed[1]["run"]], [&poor, &good]);
    assert_eq!(listed[1]["accuracy"], compared["first"]["accuracy"]);
    assert_eq!(
        project.json(&format!("model compare s {good} {good}"))["p"],
        json!(1.0)
    );

    project.write("pairs.csv", "left,right\n1.png,2.png\n");
    assert_ne!(
        project.json("predict s pairs.csv"),
        project.json(&format!("predict s pairs.csv --model {good}"))
    );
    project.rows::<i64>("UPDATE jobs SET result = result || '{\"format\": 2}' WHERE kind = 'train' RETURNING id").await;
    project.refuses("predict s pairs.csv", "has format 2");
}
