//! Writing files, and reading many, wide and damaged ones.

use std::process::Command;

use crate::program::Sandbox;

const EVERY_TYPE: &str = "a UInt8, b Int16, c UInt32, d Int64, e UInt64, f Int128, g Float32, h Float64, i Bool, \
    j Decimal(9, 2), k Decimal(38, 10), l String, m FixedString(3), n Date, o Date32, p DateTime('Asia/Tokyo'), \
    q DateTime64(3, 'UTC'), r UUID, s IPv4, t IPv6, u Enum8('x' = -1, 'y' = 5), v Nullable(Int32), \
    w LowCardinality(Nullable(String)), x Array(Array(UInt8)), y Tuple(a UInt8, b Array(String)), \
    z Map(String, Nullable(Int32))";

const ROW: &str = r#"(200,-300,2000000000,-9223372036854775807,9223372036854775807,-170141183460469231731687303715884105727,1.5,-0.1,true,-12.34,123456789012345678901.5,'a\t"é\'\\,\n','abc','2024-02-29','1925-03-04','2024-02-29 12:34:56','1960-02-29 12:34:56.789','61f0c404-5cb3-11e7-907b-a6006ad3dba0','1.2.3.4','2001:db8::1','y',NULL,'w',[[1,2],[]],(1,['a']),{'a':1,'b':NULL})"#;

#[test]
fn every_type_comes_back_from_every_format() {
    let formats = "TSV TSVWithNamesAndTypes CSV CSVWithNames JSON JSONCompact JSONEachRow JSONCompactEachRow \
        JSONStringsEachRow PrettyJSONEachRow JSONColumns JSONObjectEachRow TSKV Values Native RowBinary \
        RowBinaryWithNamesAndTypes Parquet Arrow ArrowStream Avro ORC";
    let statement = |format: &str| {
        let file = format!("file('{format}.data', {format}, $${EVERY_TYPE}$$)");
        format!("INSERT INTO FUNCTION {file} VALUES {ROW}; SELECT * FROM {file} FORMAT Values")
    };
    let answers = Sandbox::new().each(&[], &Vec::from_iter(formats.split_whitespace().map(statement)));
    for (format, answer) in formats.split_whitespace().zip(answers) {
        assert_eq!(answer.trim_end(), ROW, "{format}");
    }
}

#[test]
fn every_compression_comes_back_and_fails_when_cut_short() {
    let sandbox = Sandbox::new();
    for extension in ["gz", "zst", "xz", "lz4", "bz2", "br"] {
        let (name, sum) = (format!("a.csv.{extension}"), format!("SELECT sum(c1) FROM 'a.csv.{extension}'"));
        assert_eq!(sandbox.query(&format!("SELECT * FROM numbers(5000) INTO OUTFILE '{name}'; {sum}")), "12497500\n");
        let bytes = std::fs::read(sandbox.path(&name)).unwrap();
        sandbox.write(&name, &bytes[..bytes.len() / 2]);
        let run = sandbox.run(&["-q", &sum]);
        assert!(run.stdout.is_empty() && run.stderr.contains(&format!("cannot read `{name}`")), "{run:?}");
    }
}

#[test]
fn there_may_be_more_files_than_can_be_open() {
    let sandbox = Sandbox::new();
    for extension in ["csv.gz", "parquet"] {
        let sql = format!(
            "INSERT INTO FUNCTION file('k={{_partition_id}}/a.{extension}') PARTITION BY number % 300 \
             SELECT * FROM numbers(600); SELECT count(), uniqExact(_path), max(k) FROM '*/a.{extension}'"
        );
        let limited = ["-c", r#"ulimit -n 100 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_granula"), "-q", &sql];
        let output = Command::new("sh").args(limited).current_dir(sandbox.path(".")).output().unwrap();
        assert_eq!(output.stdout, b"600\t300\t299\n", "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn thousands_of_columns_are_read_and_written() {
    let sandbox = Sandbox::new();
    let line = |prefix: &str| Vec::from_iter((0..5000).map(|column| format!("{prefix}{column}"))).join("\t") + "\n";
    let table = line("k") + &line("");
    sandbox.write("a.tsv", &table);
    let sql = "SELECT * FROM 'a.tsv' INTO OUTFILE 'a.jsonl'; SELECT * FROM 'a.jsonl' FORMAT TSVWithNames";
    assert!(sandbox.query(sql) == table);
}

#[test]
fn row_binary_is_cut_between_its_rows() {
    let sandbox = Sandbox::new();
    // One row is longer than a piece.
    let rows = "SELECT number AS n, repeat('ab', if(n = 20000, 1000000, n % 100)) || repeat('c', if(n = 20000, 1000000, 0)) AS s, \
        range(n % 3) AS a, nullIf(toString(n % 5), '1') AS u, (toFixedString('x', 2), toInt256(n), toBFloat16(n)) AS t, \
        map('k', [nullIf(n % 4, 0)]) AS m FROM numbers(40000)";
    sandbox.query(&format!("{rows} INTO OUTFILE 'rows' FORMAT RowBinaryWithNamesAndTypes"));
    let digest = "SELECT count(), sum(cityHash64(*)) FROM";
    let read = format!("{digest} file('rows', RowBinaryWithNamesAndTypes)");
    assert_eq!(sandbox.query(&read), sandbox.query(&format!("{digest} ({rows})")));

    let bytes = std::fs::read(sandbox.path("rows")).unwrap();
    sandbox.write("rows", &bytes[..bytes.len() - 1]);
    let run = sandbox.run(&["-q", &read]);
    assert!(run.stderr.contains("in column `m`, row 40000"), "{run:?}");
}

#[test]
fn damaged_binary_files_never_cause_a_panic() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let rows = "SELECT number AS n, toString(n) AS s, [n] AS a, toLowCardinality(s) AS l, nullIf(n, 1) AS u \
        FROM numbers(9) SETTINGS output_format_avro_codec = 'null', output_format_parquet_compression_method = 'none'";
    for format in ["Native", "RowBinaryWithNamesAndTypes", "Arrow", "ArrowStream", "Parquet", "Avro", "ORC"] {
        let sound = sandbox.command(&["-q", rows, "--output-format", format]).output().unwrap().stdout;
        let damage = |number: usize| {
            let (mut bytes, start) = (sound.clone(), random.usize(..sound.len() - 8));
            bytes[start..start + random.usize(1..8)].fill(0xff);
            sandbox.write(&number.to_string(), bytes);
            format!("SELECT * FROM file('{number}', {format})")
        };
        let answers = sandbox.each(&[], &Vec::from_iter((0..100).map(damage)));
        assert!(answers.iter().any(|answer| answer.starts_with("Code: ")), "{format}");
        assert_eq!(answers.iter().find(|answer| answer.contains("panicked")), None, "{format}");
    }
}

#[test]
fn formats_that_are_read_from_their_end_may_come_through_a_pipe() {
    for name in ["foreign/categorical.arrow", "foreign/types.orc"] {
        let sandbox = Sandbox::new();
        let bytes = std::fs::read(sandbox.path("fixtures").join(name)).unwrap();
        let run = sandbox.run_with_input(&["-q", "SELECT * FROM table"], &bytes);
        assert_eq!(run.stdout, sandbox.query(&format!("SELECT * FROM 'fixtures/{name}'")), "{}", run.stderr);
    }
}
