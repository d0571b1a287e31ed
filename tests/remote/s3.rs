use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::{Answer, Request, Site, answer, expect_error, run};
use crate::golden::files_below;
use crate::program::Sandbox;

/// So few that every listing has several pages.
const PAGE_KEYS: usize = 3;

/// The objects of the one bucket, `b`, and its open uploads with their parts.
#[derive(Default)]
struct Bucket {
    objects: BTreeMap<String, Vec<u8>>,
    uploads: BTreeMap<String, BTreeMap<u32, Vec<u8>>>,
}

impl Bucket {
    fn start() -> (Site, Arc<Mutex<Self>>) {
        let bucket = Arc::<Mutex<Self>>::default();
        let served = bucket.clone();
        (Site::start(move |request, _| served.lock().unwrap().answer(request)), bucket)
    }

    fn answer(&mut self, request: &Request) -> Answer {
        let key = request.path.strip_prefix("/b/").unwrap().to_owned();
        let parameter = |name| request.query.get(name);
        match (&*request.method, parameter("uploadId"), parameter("partNumber")) {
            ("GET", ..) if key.is_empty() => self.list(request),
            ("GET", ..) => self
                .objects
                .get(&key)
                .map_or(Answer::of(404, "<Code>NoSuchKey</Code>"), |file| Answer::range(request, file, 0)),
            ("POST", None, _) => {
                self.uploads.insert(key, BTreeMap::new());
                Answer::of(200, document("InitiateMultipartUploadResult", "<UploadId>1</UploadId>"))
            }
            ("PUT", _, Some(number)) => {
                self.uploads.get_mut(&key).unwrap().insert(number.parse().unwrap(), request.body.clone());
                Answer::of(200, "").with("ETag", "\"0\"")
            }
            ("DELETE", ..) => self.uploads.remove(&key).map(|_| Answer::of(204, "")).unwrap(),
            _ if request.headers.contains_key("if-none-match") && self.objects.contains_key(&key) => {
                Answer::of(412, "")
            }
            _ => {
                let joined = self.uploads.remove(&key).map(|parts| parts.into_values().flatten().collect());
                self.objects.insert(key, joined.unwrap_or_else(|| request.body.clone()));
                Answer::of(200, "")
            }
        }
    }

    fn list(&self, request: &Request) -> Answer {
        let prefix = &request.query["prefix"];
        let entry = |(key, file): (&String, &Vec<u8>)| match key
            .strip_prefix(prefix)?
            .find('/')
            .filter(|_| request.query.contains_key("delimiter"))
        {
            Some(slash) => {
                Some(format!("<CommonPrefixes><Prefix>{}</Prefix></CommonPrefixes>", &key[..=prefix.len() + slash]))
            }
            None => Some(format!("<Contents><Key>{key}</Key><ETag>\"0\"</ETag><Size>{}</Size></Contents>", file.len())),
        };
        let mut entries = Vec::from_iter(self.objects.iter().filter_map(entry));
        entries.dedup();
        let start = request.query.get("continuation-token").map_or(0, |token| token.parse().unwrap());
        let end = entries.len().min(start + PAGE_KEYS);
        let more = format!(
            "<IsTruncated>{}</IsTruncated><NextContinuationToken>{end}</NextContinuationToken>",
            end < entries.len()
        );
        Answer::of(200, document("ListBucketResult", &(more + &entries[start..end].concat())))
    }
}

fn document(name: &str, content: &str) -> String {
    format!("<{name} xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">{content}</{name}>")
}

#[test]
fn partitions_are_written_and_found_again_through_all_pages() {
    let (site, bucket) = Bucket::start();
    let url = &site.url;
    answer(&format!(
        "INSERT INTO FUNCTION s3('{url}/b/t/k={{_partition_id}}/a.parquet') PARTITION BY id % 8 SELECT number AS id FROM numbers(80)"
    ));
    bucket.lock().unwrap().objects.insert("t/_SUCCESS".into(), Vec::new());
    for (pattern, expected) in
        [("t", "80\t280"), ("t/**", "80\t280"), ("t/*/*.parquet", "80\t280"), ("t/k={1,2,9}/a.parquet", "20\t30")]
    {
        assert_eq!(
            answer(&format!("SELECT count(), sum(k) FROM s3('{url}/b/{pattern}')")).trim(),
            expected,
            "{pattern}"
        );
    }
    expect_error(&format!("FROM s3('{url}/b/lost.csv')"), "NoSuchKey");
}

#[test]
fn nothing_is_replaced_unasked_and_a_failure_leaves_nothing() {
    let (site, bucket) = Bucket::start();
    let into = format!("INSERT INTO FUNCTION s3('{}/b/a.tsv')", site.url);
    let large = "SELECT leftPad(toString(number), 99, '0') FROM numbers(200000)";
    answer(&format!("{into} SELECT 1"));
    expect_error(&format!("{into} SELECT 2"), "s3_truncate_on_insert");
    expect_error(
        &format!(
            "{into} {large} WHERE NOT throwIf(number = 199999) SETTINGS s3_truncate_on_insert = 1, max_block_size = 1000"
        ),
        "395",
    );
    assert!(
        site.requests().iter().any(|request| request.method == "DELETE") && bucket.lock().unwrap().uploads.is_empty()
    );
    assert_eq!(bucket.lock().unwrap().objects["a.tsv"], b"1\n");

    answer(&format!("{into} {large} SETTINGS s3_truncate_on_insert = 1"));
    assert!(bucket.lock().unwrap().objects["a.tsv"] == answer(large).as_bytes());
}

#[test]
fn credentials_come_from_the_arguments_the_variables_a_profile_or_a_service_that_is_turned_on() {
    let (site, bucket) = Bucket::start();
    bucket.lock().unwrap().objects.insert("a.csv".into(), b"1\n".into());
    let service = Site::start(|request, _| match request.path.rsplit('/').next() {
        Some("role") => Answer::of(200, r#"{"AccessKeyId": "of-machine", "SecretAccessKey": "s", "Token": "t"}"#),
        _ => Answer::of(200, "role"),
    });
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path(".aws")).unwrap();
    sandbox.write(".aws/credentials", "[work]\naws_access_key_id = of-profile\naws_secret_access_key = s\n");
    let key = [("AWS_ACCESS_KEY_ID", "of-variables"), ("AWS_SECRET_ACCESS_KEY", "s")];
    for (arguments, variables, expected) in [
        ("", &[][..], None),
        (", 'given', 's'", &key, Some("given")),
        (", NOSIGN", &key, None),
        ("", &key, Some("of-variables")),
        ("", &[("AWS_PROFILE", "work")], Some("of-profile")),
        ("", &[("AWS_EC2_METADATA_DISABLED", "false")], Some("of-machine")),
    ] {
        assert!(service.requests().is_empty());
        let places = [("AWS_ENDPOINT_URL", &*site.url), ("AWS_EC2_METADATA_SERVICE_ENDPOINT", &service.url)];
        let run = run(&sandbox, &format!("FROM s3('s3://b/a.csv'{arguments})"), &[&places[..], variables].concat());
        assert_eq!(run.stdout, "1\n", "{}", run.stderr);
        let request = site.requests().pop().unwrap();
        assert_eq!(request.query.get("X-Amz-Credential").and_then(|scope| scope.split('/').next()), expected);
    }
}

#[test]
fn a_table_shows_no_secret() {
    let (site, _) = Bucket::start();
    let shown = answer(&format!(
        "CREATE TABLE t (id UInt8) ENGINE = S3('{}/b/a.csv', 'id', 'the-secret', CSV); INSERT INTO t VALUES (7); FROM t;
         SHOW CREATE t; FROM system.tables; FROM system.query_log",
        site.url
    ));
    assert!(shown.starts_with("7\n") && shown.contains("[HIDDEN]") && !shown.contains("the-secret"), "{shown}");
}

#[test]
fn a_backup_and_its_base_are_restored_from_a_bucket() {
    let (site, _) = Bucket::start();
    for extension in ["", ".zip"] {
        let [first, second] = ["first", "second"].map(|name| format!("S3('{}/b/backups/{name}{extension}')", site.url));
        answer(&format!(
            "CREATE TABLE t ORDER BY n AS SELECT 1 AS n; BACKUP TABLE t TO {first};
             INSERT INTO t VALUES (2); BACKUP TABLE t TO {second} SETTINGS base_backup = {first}"
        ));
        assert!(answer(&format!("RESTORE TABLE t FROM {second}; SELECT sum(n) FROM t")).ends_with("\n3\n"));
        expect_error(&format!("BACKUP ALL TO {first}"), "exists already");
    }
}

#[test]
fn a_lake_reads_as_it_does_here() {
    for kind in ["delta", "iceberg"] {
        let (site, bucket) = Bucket::start();
        let sandbox = crate::lakes::unpacked(kind);
        let folders =
            sandbox.path("").read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| !path.is_symlink());
        let mut lakes = std::collections::BTreeSet::new();
        for path in folders.filter(|path| path.is_dir()).flat_map(|folder| files_below(&folder)) {
            let key = path.strip_prefix(sandbox.path("")).unwrap().to_str().unwrap();
            lakes.extend(
                ["/_delta_log/", "/metadata/"].iter().filter_map(|log| Some(key.split_once(log)?.0.to_owned())),
            );
            bucket.lock().unwrap().objects.insert(key.into(), std::fs::read(&path).unwrap());
        }
        assert!(!lakes.is_empty());
        for lake in lakes {
            let read =
                |source: String| run(&sandbox, &format!("SELECT * FROM {source} ORDER BY toString(tuple(*))"), &[]);
            let (here, there) = (read(format!("'{lake}'")), read(format!("s3('{}/b/{lake}')", site.url)));
            assert_eq!((there.status, there.stdout), (here.status, here.stdout), "{lake}: {}", there.stderr);
        }
    }
}
