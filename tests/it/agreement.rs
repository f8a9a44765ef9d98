use crate::support::{Project, SHOE_ATTRIBUTES, shared_data};

/// The expected values are from statsmodels and krippendorff. The votes are model-labelled.
#[test]
#[ignore = "needs the test data"]
fn agreement_on_imported_votes_equals_the_reference() {
    let (project, shoes) = (Project::new(), shared_data("shoes"));
    let votes = std::fs::read_to_string(shoes.join("votes.csv")).unwrap();
    // Agreement reads no pixels, so one small image stands in for every photo.
    project.write_images("one", 1);
    let image = std::fs::read(project.path("one/img000.png")).unwrap();
    let names = votes
        .lines()
        .skip(1)
        .flat_map(|line| line.split(',').take(2));
    for name in std::collections::BTreeSet::from_iter(names) {
        project.write(&format!("images/{name}"), &image);
    }
    project.write("votes.csv", &votes);
    project.write("attributes.txt", SHOE_ATTRIBUTES);
    project.run("study create s --images images --attributes attributes.txt");
    project.run("import s votes votes.csv");
    let found = project.json("agreement s");
    for (field, expected) in [
        ("/at_least/4", 0.984),
        ("/at_least/7", 0.667),
        ("/mean_distinct", 1.381),
        ("/tied_share", 0.01),
        ("/fleiss_kappa/value", 0.8203710125618493),
        ("/krippendorff_alpha/value", 0.820396673845769),
    ] {
        assert!(
            (found.pointer(field).unwrap().as_f64().unwrap() - expected).abs() < 1e-9,
            "{field}: {found}"
        );
    }
}
