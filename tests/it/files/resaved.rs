//! Files as real tools save them, and as people type them.

use super::{FILES, anonymous, import, write};
use crate::support::Project;

#[test]
#[ignore = "needs Python with pandas, openpyxl, pyarrow and SciPy"]
fn every_kind_of_file_reads_the_same_in_every_form() {
    let project = Project::with_study(4, "");
    for (kind, content) in FILES {
        // A workbook would store a formula there, and not the text.
        let content = content.replace('=', "é");
        let clean = format!("{kind}.csv");
        write(&project, &clean, &content);
        project.run(&format!("import s {kind} {clean}"));
        project.python("resave.py", &[&clean, kind]);
        let forms = Vec::from_iter(std::fs::read_dir(project.path(kind)).unwrap().flatten());
        assert!(forms.len() >= 9);
        for form in forms {
            let name = format!("{kind}/{}", form.file_name().display());
            let names = if name.ends_with(".npy") {
                "--names names.txt"
            } else {
                ""
            };
            let again = project.json(&format!("import s {kind} {name} {names}"));
            let rows = content.lines().count() - 1;
            assert!(
                again["rows"] == rows && again["unchanged"] == rows && again["new_workers"] == 0,
                "{again}"
            );
        }
    }
}

#[test]
fn names_may_differ_in_case_slashes_and_unicode_form() {
    let project = Project::new();
    project.write_images("images/café", 2);
    project.write("attributes.txt", "tall\nshiny\n");
    project.run("study create s --images images --attributes attributes.txt --folds 1");
    let typed =
        "Attribute ; Note; RIGHT;Left;Worker\r\n TALL ;x;cafe\u{301}\\#1;CAFÉ/#0;ann\r\n;;;;\r\n";
    assert_eq!(
        import(&project, "votes", typed, "")["layout"]["ignored_columns"][0],
        "Note"
    );
    project.run("export s --out out");
    assert!(anonymous(&project, "out/votes.csv").contains("\ncafé/#0,café/#1,W,tall,"));
}
