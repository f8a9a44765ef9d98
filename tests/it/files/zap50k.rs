//! UT-Zap50K's own files.

use std::collections::BTreeSet;

use formats::zap50k;

use crate::leads::client::{Client, succeeded};
use crate::support::{Project, shared_data};

#[tokio::test]
#[ignore = "needs the test data"]
async fn every_comparison_arrives_with_categories_and_products() {
    let folder = shared_data("zap50k");
    let data = zap50k::read(&folder).unwrap();
    let compared = BTreeSet::from_iter(
        data.comparisons
            .iter()
            .flat_map(|row| [row.left, row.right]),
    );
    // The photos are not in the test data, so rows with their names stand in for them.
    let project = Project::new();
    project.write_images("images", 2);
    project.write("attributes.txt", "open\npointy\nsporty\ncomfortable\n");
    project.run("study create s --images images --attributes attributes.txt");
    let names = Vec::from_iter(compared.iter().map(|&shoe| &data.shoes[shoe].file_name));
    let add = "INSERT INTO images (study_id, name, original, display, width, height, fold)
               SELECT s.id, n, md5(n), md5(n), 1, 1, 0 FROM studies s, unnest($1::text[]) n";
    project
        .connect()
        .await
        .execute(add, &[&names])
        .await
        .unwrap();

    let import = format!("import s zap50k '{}'", folder.display());
    assert_eq!(project.json(&import)["added"], 15_697);
    let server = project.serve("");
    let files = [
        "image-path.mat",
        "zappos-labels.mat",
        "zappos-labels-fg.mat",
    ]
    .map(|name| (name, std::fs::read(folder.join(name)).unwrap()));
    let files = Vec::from_iter(files.iter().map(|(name, bytes)| (*name, &bytes[..])));
    let again = Client::administrator(&project, &server)
        .upload("/studies/s/imports/zap50k", &files)
        .await;
    assert_eq!(succeeded("the upload", again).await["unchanged"], 15_697);
    assert_eq!(project.count("counted_answers").await, 15_697);
    assert_eq!(
        project.count("counted_answers WHERE value = 'same'").await,
        4_612
    );
    let categories: Vec<String> = project
        .rows("SELECT DISTINCT category FROM images WHERE category IS NOT NULL ORDER BY 1")
        .await;
    assert_eq!(categories, ["Boots", "Sandals", "Shoes", "Slippers"]);
    let divided = "(SELECT FROM images WHERE group_name IS NOT NULL GROUP BY group_name HAVING count(DISTINCT fold) > 1) g";
    assert_eq!(project.count(divided).await, 0);
}
