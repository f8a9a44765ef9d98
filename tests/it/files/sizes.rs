//! Small files that stand for huge ones, and long lists. Each is refused by naming its limit.

use std::io::Write;
use std::process::Command;
use std::sync::Arc;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::leads::client::{Client, zip_of};
use crate::support::{Project, Server};

/// The command with 2 GB of memory, so that a failure ends it and not the machine.
fn capped(project: &Project, line: &str) -> Command {
    let (command, mut shell) = (project.command(line), Command::new("sh"));
    shell
        .args(["-c", "ulimit -d 2000000; exec \"$0\" \"$@\""])
        .arg(command.get_program());
    shell.args(command.get_args()).current_dir(project.path(""));
    shell.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    shell
}

#[track_caller]
fn refuses(project: &Project, line: &str, message: &str) {
    let output = capped(project, line).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && said.contains(message),
        "`{line}`: {} {said:.500}",
        output.status
    );
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut packed = ZlibEncoder::new(Vec::new(), Compression::default());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

/// All black. `kind` is the bits of a channel and PNG's colour type.
fn png(width: u32, height: u32, kind: [u8; 2], row_bytes: usize) -> Vec<u8> {
    let header = [
        &width.to_be_bytes()[..],
        &height.to_be_bytes(),
        &kind,
        &[0; 3],
    ]
    .concat();
    let pixels = zlib(&vec![0; (1 + row_bytes) * height as usize]);
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, content) in [(b"IHDR", header), (b"IDAT", pixels), (b"IEND", Vec::new())] {
        let (named, mut crc) = ([name, &content[..]].concat(), flate2::Crc::new());
        crc.update(&named);
        file.extend(
            [
                &(content.len() as u32).to_be_bytes()[..],
                &named,
                &crc.sum().to_be_bytes(),
            ]
            .concat(),
        );
    }
    file
}

/// Below a good header. Its shared strings are that header's two, a good row's two, and `shared`.
fn workbook(shared: &str, rows: &str) -> Vec<u8> {
    let strings = String::from_iter(
        ["left", "right", "img000.png", "img001.png"].map(|text| format!("<si><t>{text}</t></si>")),
    );
    let header = r#"<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>"#;
    let link = |kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    zip_of(&[
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/s.xml")),
        ("xl/workbook.xml", r#"<workbook xmlns:r="r"><sheets><sheet name="s" sheetId="1" r:id="r1"/></sheets></workbook>"#.into()),
        ("xl/sharedStrings.xml", format!("<sst>{strings}{shared}</sst>")),
        ("xl/worksheets/s.xml", format!("<worksheet><sheetData>{header}{rows}</sheetData></worksheet>")),
    ])
}

/// Good pairs, each with a list that holds `note` so many times.
fn parquet(rows: usize, note: &str, times: usize) -> Vec<u8> {
    parquet_with(WriterProperties::builder(), rows, note, times)
}

fn parquet_with(
    settings: WriterPropertiesBuilder,
    rows: usize,
    note: &str,
    times: usize,
) -> Vec<u8> {
    let schema = "message m { required binary left (UTF8); required binary right (UTF8); repeated binary note (UTF8); }";
    let settings = settings.set_compression(parquet::basic::Compression::SNAPPY);
    let settings =
        settings.set_statistics_enabled(parquet::file::properties::EnabledStatistics::None);
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut writer =
        SerializedFileWriter::new(Vec::new(), schema, Arc::new(settings.build())).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for (text, each) in [("img000.png", 1), ("img001.png", 1), (note, times)] {
        let mut column = group.next_column().unwrap().unwrap();
        let continued = Vec::from_iter((0..rows * each).map(|n| i16::from(n % each > 0)));
        let values = vec![ByteArray::from(text); rows * each];
        let typed = column.typed::<ByteArrayType>();
        typed
            .write_batch(&values, Some(&vec![1; rows * each]), Some(&continued))
            .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

fn json_line(key: &str, values: &str) -> String {
    format!("{{\"left\":\"img000.png\",\"right\":\"img001.png\",\"{key}\":[{values}0]}}\n")
}

/// Files of pairs, each with what its refusal must say.
fn huge_tables() -> Vec<(Vec<u8>, &'static str)> {
    const FAR: &str = "unpacks to more than 128 MiB, the limit";
    const NAMES: &str = "pass the limit of 16 MiB";
    let long = format!("<si><t>{}</t></si>", "a".repeat(1 << 20));
    let (pair, note) = (
        r#"<c t="s"><v>2</v></c><c t="s"><v>3</v></c>"#,
        r#"<c t="s"><v>4</v></c>"#,
    );
    let far_corner = |n| {
        format!(
            r#"<row r="{n}"><c r="XFD{n}" t="inlineStr"><is><t xml:space="preserve"> </t></is></c></row>"#
        )
    };
    let delta = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_encoding(parquet::basic::Encoding::DELTA_BYTE_ARRAY);
    let own_keys = (0..400).map(|n| json_line(&format!("{n}{}", "k".repeat(80_000)), ""));
    vec![
        (
            json_line(&"k".repeat(80_000), &"0,".repeat(60_000)).into(),
            NAMES,
        ),
        (gzip(String::from_iter(own_keys).as_bytes()), NAMES),
        (
            gzip(json_line("k", &"[0],".repeat(4_000_000)).as_bytes()),
            "1000000 lists and objects",
        ),
        (
            gzip(
                format!(
                    "left,right\n{}",
                    "img000.png,img001.png\n".repeat(2_000_000)
                )
                .as_bytes(),
            ),
            FAR,
        ),
        (
            workbook(&long, &format!("<row>{pair}{}</row>", note.repeat(16_000))),
            "row 2 unpacks to more than the limit of 16 MiB",
        ),
        (
            workbook(&long, &format!("<row>{pair}{note}</row>").repeat(100_000)),
            FAR,
        ),
        (
            workbook("", &String::from_iter((2..20_000).map(far_corner))),
            FAR,
        ),
        (parquet(2_000, &"a".repeat(100_000), 1), FAR),
        (
            parquet(1, &"a".repeat(100_000), 1_000),
            "row 1 unpacks to more than the limit of 16 MiB",
        ),
        (parquet(1, "a", 200_000), "more than 100000 columns"),
        (parquet(1, "a", 4_000_000), FAR),
        (
            parquet_with(delta, 1, &"a".repeat(1 << 20), 2_100),
            "could unpack to more than the limit of 1024 MiB",
        ),
    ]
}

#[tokio::test]
async fn a_small_file_that_holds_a_huge_table_is_refused_and_the_server_lives_on() {
    let project = Project::with_study(2, "");
    let server = Server::start(capped(&project, "--json serve --bind 127.0.0.1:0"));
    let lead = Client::administrator(&project, &server);
    for (n, (file, limit)) in huge_tables().into_iter().enumerate() {
        assert!(file.len() < 300_000, "file {n} has {} bytes", file.len());
        project.write(&format!("file-{n}"), &file);
        refuses(&project, &format!("import s pairs file-{n}"), limit);
        let response = lead
            .upload("/studies/s/imports?kind=pairs", &[("file", &file)])
            .await;
        assert_eq!(response.status(), 422, "file {n}");
        assert!(response.text().await.unwrap().contains(limit), "file {n}");
    }
    let pair = r#"<row><c t="s"><v>2</v></c><c t="s"><v>3</v></c></row>"#;
    for file in [
        workbook("", pair),
        parquet(1, "a", 50),
        json_line("k", "0,").into(),
    ] {
        project.write("small", file);
        assert_eq!(project.json("import s pairs small")["rows"], 1);
    }
}

/// Sorted votes shrink as much as any real table does.
#[test]
fn a_large_table_of_votes_in_parquet_is_not_taken_for_one() {
    let project = Project::with_private_cluster();
    let schema = "message m { required binary item (UTF8); required binary worker (UTF8); required binary label (UTF8); }";
    let settings = WriterProperties::builder()
        .set_compression(parquet::basic::Compression::SNAPPY)
        .build();
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::new(settings)).unwrap();
    let (mut group, mut rng) = (
        writer.next_row_group().unwrap(),
        ChaCha8Rng::seed_from_u64(0),
    );
    let names = Vec::from_iter((0..1_000).map(|n| ByteArray::from(format!("{n:060}").as_str())));
    for column in 0..3 {
        let values = (0..700_000)
            .map(|row| names[[row / 700, row % 700, rng.random_range(0..8)][column]].clone());
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<ByteArrayType>()
            .write_batch(&Vec::from_iter(values), None, None)
            .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    let file = writer.into_inner().unwrap();
    assert!(700_000 * 244 > 200 * file.len(), "{} bytes", file.len());
    project.write("votes.parquet", file);
    let labels = &project.json("aggregate votes.parquet --method majority")["labels"];
    assert_eq!(labels.as_object().unwrap().len(), 1_000);
}

#[test]
fn a_small_file_that_holds_a_huge_image_or_array_is_refused() {
    let project = Project::with_study(2, "");
    // The header alone must decide, so the second has hardly any pixels behind it.
    for (file, limit) in [
        (
            png(2, 55_000_000, [1, 0], 1),
            "2 × 55000000 pixels, past the limit of 1000000 on a side",
        ),
        (
            png(10_000, 10_000, [16, 6], 1),
            "more than the limit of 480 MB",
        ),
    ] {
        project.write("more/huge.png", file);
        refuses(&project, "image add s more", limit);
    }

    project.write("names.txt", "img000.png\nimg001.png\n");
    let bytes = vec![0; 100_000_000];
    let header = "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 50000000), }";
    let npy = [
        b"\x93NUMPY\x01\0",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
        &bytes,
    ]
    .concat();
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let matrix = words(&[
        14,
        100_000_048,
        6,
        8,
        6,
        0,
        5,
        8,
        2,
        50_000_000,
        1 << 16 | 1,
        120,
        2,
        100_000_000,
    ]);
    let packed = zlib(&[matrix, bytes].concat());
    let mat = [
        format!("{:124}\0\x01IM", "MATLAB 5.0").into(),
        words(&[15, packed.len() as u32]),
        packed,
    ]
    .concat();
    for file in [gzip(&npy), mat] {
        project.write("array", file);
        refuses(
            &project,
            "import s features array --names names.txt",
            "unpacks to more than 128 MiB",
        );
    }
}

#[test]
fn a_long_attribute_list_is_refused_at_the_line_that_passes_the_limit() {
    let project = Project::with_study(2, "");
    let names = String::from_iter((0..20_000).map(|n| format!("attribute {n}\n")));
    project.write("list.txt", &names);
    project.write("list.csv", format!("attribute\n{names}"));
    project.refuses(
        "attribute add s --file list.txt",
        "line 201: a study can have 200 attributes",
    );
    project.refuses("import s attributes list.csv", "rows 202, 203");
}

#[test]
fn the_log_shows_an_entry_of_any_length() {
    let project = Project::with_study(2, "");
    project.write("long.txt", "\"\\".repeat(10_000));
    project.run("study set s --consent long.txt --instructions long.txt");
    let log = project.run("log s");
    assert!(log.len() > 80_000 && log.lines().next().unwrap().len() < 300);
}
