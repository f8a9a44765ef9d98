//! Search, descriptions and their experiments, on drawn shoes whose attributes are known.

mod commands;
mod pages;

use std::fmt::Write;

use simulation::shoes;
use simulation::shoes::ATTRIBUTES;

use crate::support::{Project, SHOE_ATTRIBUTES};

const SHOES: usize = 90;
/// The rest have no labels.
const LABELLED: usize = 36;
const TALL: usize = 7;

fn name(shoe: usize) -> String {
    format!("{shoe}.png")
}

fn truth() -> Vec<[f64; 10]> {
    shoes::catalogue(SHOES, 1)
        .iter()
        .map(|shoe| shoe.attributes())
        .collect()
}

/// The study "s" with a model, and one more shoe in `new.png`. Two judges name a pair's widest
/// difference and one its second widest. The last image has no imported score.
fn trained(flags: &str) -> Project {
    let project = Project::new();
    std::fs::create_dir(project.path("images")).unwrap();
    for (n, shoe) in shoes::catalogue(SHOES + 1, 1).iter().enumerate() {
        let path = if n < SHOES {
            format!("images/{n}.png")
        } else {
            "new.png".into()
        };
        shoe.draw(128).save(project.path(path)).unwrap();
    }
    project.write("attributes.txt", SHOE_ATTRIBUTES);
    project.run("study create s --images images --attributes attributes.txt --folds 1 --noun shoe --judges 3");

    let (truth, mut votes) = (truth(), "left,right,worker,attribute\n".to_owned());
    let mut comparisons = "left,right,worker,attribute,answer\n".to_owned();
    // No pair leaves its block of nine, so the blocks can serve as folds.
    for (a, b) in (0..LABELLED).flat_map(|b| (b / 9 * 9..b).map(move |a| (a, b))) {
        let gap = |m: usize| truth[a][m] - truth[b][m];
        let mut widest = Vec::from_iter(0..ATTRIBUTES.len());
        widest.sort_by(|&m, &n| gap(n).abs().total_cmp(&gap(m).abs()));
        for judge in 0..3 {
            writeln!(
                votes,
                "{a}.png,{b}.png,{judge},{}",
                ATTRIBUTES[widest[judge / 2]]
            )
            .unwrap();
        }
        for (m, attribute) in ATTRIBUTES.iter().enumerate().filter(|_| b - a == 1) {
            writeln!(
                comparisons,
                "{a}.png,{b}.png,0,{attribute},{}",
                if gap(m) > 0.0 { "left" } else { "right" }
            )
            .unwrap();
        }
    }
    let mut scores = format!("image,{}\n", ATTRIBUTES.join(","));
    for (n, row) in truth[..SHOES - 1].iter().enumerate() {
        writeln!(
            scores,
            "{n}.png,{}",
            row.map(|score| score.to_string()).join(",")
        )
        .unwrap();
    }
    for (kind, content) in [
        ("votes", votes),
        ("comparisons", comparisons),
        ("scores", scores),
    ] {
        project.write("in.csv", content);
        project.run(&format!("import s {kind} in.csv"));
    }
    project.run(&format!("train s --model paper --svm-c 0.2 {flags}"));
    project
}

/// Its scores are the truth.
fn with_true_scores() -> Project {
    trained("--ranker imported")
}

/// It can score any photo.
fn with_own_eyes() -> Project {
    trained("--ranker svm --features colour --ranker-c 1")
}
