//! Delta and Iceberg tables as folders, whole and damaged.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::golden::files_below;
use crate::program::Sandbox;

pub fn unpacked(kind: &str) -> Sandbox {
    let (sandbox, archive) = (Sandbox::new(), format!("fixtures/sources/{kind}.tar.gz"));
    assert!(Command::new("tar").args(["-xzf", &archive]).current_dir(sandbox.path("")).status().unwrap().success());
    sandbox
}

fn sorted_files(sandbox: &Sandbox, folder: &str) -> Vec<PathBuf> {
    let mut files = files_below(&sandbox.path(folder));
    files.sort();
    files
}

#[test]
fn a_filter_spares_the_files_that_it_rules_out() {
    for (kind, table, partition) in [("delta", "history", "zone=west"), ("iceberg", "partitioned", "data/zone=west")] {
        let sandbox = unpacked(kind);
        fs::remove_dir_all(sandbox.path(&format!("{table}/{partition}"))).unwrap();
        assert_eq!(sandbox.query(&format!("SELECT count() FROM '{table}' WHERE zone LIKE 'east%'")), "2\n");
        assert_eq!(sandbox.query(&format!("SELECT count() FROM '{table}' WHERE id = 1")), "1\n");
        let run = sandbox.run(&["-q", &format!("SELECT count() FROM '{table}'")]);
        assert!(run.stderr.contains("FILE_DOESNT_EXIST") && run.stderr.contains(partition), "{run:?}");
    }
}

#[test]
fn refusals_name_their_cause() {
    for (kind, table, cause) in [
        ("delta", "future", "`catalogManaged`"),
        ("delta", "vectors/*.parquet", "deltaLakeLocal"),
        ("iceberg", "future", "format version 9"),
        ("iceberg", "history/data", "icebergLocal"),
    ] {
        let run = unpacked(kind).run(&["-q", &format!("SELECT count() FROM '{table}'")]);
        assert!(run.stdout.is_empty() && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn a_missing_file_is_an_error_or_is_not_needed() {
    for (kind, folder, table) in [("delta", "vectors", "deltaLakeLocal"), ("iceberg", "deletes", "icebergLocal")] {
        let (sandbox, query) = (unpacked(kind), format!("SELECT sum(id) FROM {table}('{folder}')"));
        let whole = sandbox.query(&query);
        // Without its last commit, a table is a sound older one.
        for path in sorted_files(&sandbox, folder).iter().filter(|path| path.extension().unwrap() != "json") {
            fs::rename(path, sandbox.path("aside")).unwrap();
            let run = sandbox.run(&["-q", &query]);
            assert!(run.stdout == whole || run.stderr.contains("FILE_DOESNT_EXIST"), "{path:?}: {run:?}");
            fs::rename(sandbox.path("aside"), path).unwrap();
        }
    }
}

#[test]
fn damage_causes_no_panic() {
    let mut random = fastrand::Rng::with_seed(14);
    for (kind, table) in [("delta", "vectors"), ("delta", "history"), ("iceberg", "deletes")] {
        let sandbox = unpacked(kind);
        let files = sorted_files(&sandbox, table);
        for _ in 0..40 {
            let path = random.choice(&files).unwrap();
            let whole = fs::read(path).unwrap();
            let mut bytes = whole.clone();
            bytes[random.usize(..whole.len())] = random.u8(..128);
            fs::write(path, bytes).unwrap();
            let run = sandbox.run(&["-q", &format!("SELECT * FROM '{table}' WHERE id > 0")]);
            assert!(run.status == Some(0) || run.stderr.starts_with("Code: "), "{path:?}: {run:?}");
            assert!(!run.stderr.contains("LOGICAL_ERROR"), "{path:?}: {run:?}");
            fs::write(path, whole).unwrap();
        }
    }
}
