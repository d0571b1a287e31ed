use std::io::Read;
use std::net::TcpListener;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{Answer, Site, answer, expect_error, file_of};
use crate::program::Sandbox;

/// Over a megabyte as text, and so more than one request.
const ROWS: &str = "SELECT number AS id FROM numbers(300000)";
const TOTALS: &str = "300000\t44999850000\n";

fn totals(site: &Site, name: &str) -> String {
    format!("SELECT count(), sum(id) FROM '{}/{name}'", site.url)
}

fn csv() -> Vec<u8> {
    [b"id\n".to_vec(), file_of("a.csv", ROWS)].concat()
}

#[test]
fn a_file_reads_as_it_does_here_with_or_without_ranges() {
    for name in ["a.jsonl", "a.jsonl.zst", "a.parquet", "a.orc", "a.arrow", "a.native"] {
        let file = file_of(name, ROWS);
        let site = Site::start(move |request, _| match request.query.contains_key("whole") {
            true => Answer::of(200, &file[..]),
            false => Answer::range(request, &file, 0),
        });
        assert_eq!(
            answer(&format!("{}; {}", totals(&site, name), totals(&site, &format!("{name}?whole")))),
            TOTALS.repeat(2)
        );
    }
}

#[test]
fn only_the_columns_and_row_groups_that_are_needed_are_fetched() {
    let rows = "SELECT number AS id, hex(sipHash128(number)) AS note FROM numbers(200000) SETTINGS output_format_parquet_row_group_size = 20000";
    for (name, filter, expected, share) in [
        ("a.parquet", "max(id)", "199999\n", 4),
        ("a.parquet", "length(any(note)) WHERE id = 7", "32\n", 6),
        ("a.orc", "max(id)", "199999\n", 4),
    ] {
        let file = file_of(name, rows);
        let size = file.len();
        let site = Site::start(move |request, _| Answer::range(request, &file, 0));
        assert_eq!(answer(&format!("FROM '{}/{name}' SELECT {filter}", site.url)), expected);
        assert!(site.take_sent_bytes() < size / share, "{name}: {filter}");
    }
}

#[test]
fn a_pattern_names_several_files_and_tells_of_missing_ones() {
    let site = Site::start(|request, _| match &*request.path {
        "/k=3/a.csv" => Answer::of(404, "id\n404\n"),
        _ => Answer::of(200, "id\n1\n"),
    });
    let sql = format!("SELECT k, _path, id FROM url('{}/k={{1..3}}/a.csv') ORDER BY k", site.url);
    let run = super::run(&Sandbox::new(), &sql, &[]);
    assert_eq!(run.stdout, "1\t/k=1/a.csv\t1\n2\t/k=2/a.csv\t1\n");
    assert!(run.stderr.contains("k=3/a.csv` answers 404"), "{}", run.stderr);
    expect_error(&format!("{sql} SETTINGS http_skip_not_found_url_for_globs = 0"), "404");
}

#[test]
fn what_may_pass_is_tried_again_and_a_cut_body_is_resumed() {
    let file = csv();
    let site = Site::start(move |request, number| match number {
        0 | 2 => Answer::of(503, "id\n503\n"),
        _ => Answer { breaks_off: number < 5, ..Answer::range(request, &file, 0) },
    });
    assert_eq!(answer(&totals(&site, "a.csv")), TOTALS);

    for (status, tries) in [(503, 2), (400, 1)] {
        let site = Site::start(move |_, _| Answer::of(status, "id\n1\n"));
        expect_error(
            &format!("{} SETTINGS http_max_tries = 2", totals(&site, "a.csv")),
            &format!("{}/a.csv` answers {status}", site.url),
        );
        assert_eq!(site.requests().len(), tries);
    }
}

#[test]
fn a_body_that_cannot_be_resumed_is_never_a_shorter_table() {
    let file = csv().repeat(2);
    let site = Site::start(move |_, _| Answer { breaks_off: true, ..Answer::of(200, &file[..]) });
    expect_error(&format!("SELECT count() FROM url('{}/a', LineAsString)", site.url), "breaks off");
}

#[test]
fn a_file_that_changes_is_an_error_whether_or_not_the_server_notices() {
    for heeds_condition in [true, false] {
        let file = csv();
        let site = Site::start(move |request, number| {
            let mut request = request.clone();
            request.headers.retain(|name, _| heeds_condition || name != "if-match");
            Answer::range(&request, &file, number)
        });
        expect_error(&totals(&site, "a.csv"), "has changed while it was read");
    }
}

#[test]
fn no_secret_follows_a_redirect_to_another_origin_or_shows_in_an_error() {
    let other = Site::start(|_, _| Answer::of(200, "id\n1\n"));
    let target = format!("{}/b.csv", other.url);
    let site = Site::start(move |_, _| Answer::of(302, "").with("Location", &target));
    let address = site.url.replace("//", "//me:first-secret@");
    let sql = format!("SELECT id FROM url('{address}/a.csv?token=second-secret', headers('X-Key' = 'third-secret'))");
    assert_eq!(answer(&sql), "1\n");
    let has_secrets =
        |site: &Site| ["authorization", "x-key"].map(|name| site.requests()[0].headers.contains_key(name));
    assert_eq!([has_secrets(&site), has_secrets(&other)], [[true; 2], [false; 2]]);
    assert!(!expect_error(&format!("{sql} SETTINGS max_http_get_redirects = 0"), "redirects").contains("secret"));
}

#[test]
fn a_server_reaches_only_the_hosts_that_are_listed_also_by_a_redirect() {
    let other = Site::start(|_, _| Answer::of(200, "id\n1\n"));
    let target = format!("{}/b.csv", other.url);
    let listed = Site::start(move |request, _| match &*request.path {
        "/moved.csv" => Answer::of(302, "").with("Location", &target),
        _ => Answer::of(200, "id\n2\n"),
    });
    let sandbox = Sandbox::new();
    let server =
        crate::server::Server::start(&sandbox, &["--allow_host", listed.url.trim_start_matches("http://")], &[]);
    assert_eq!(server.query(&format!("FROM '{}/a.csv'", listed.url)), "2\n");
    let other_host = other.url.trim_start_matches("http://");
    for source in [
        format!("'{}/moved.csv'", listed.url),
        format!("s3('{}/b/a.csv')", other.url),
        format!("remote('{other_host}')"),
    ] {
        assert!(server.post("", &format!("FROM {source}")).body.contains("UNACCEPTABLE_URL"), "{source}");
    }
    assert!(other.requests().is_empty());
}

#[test]
fn ctrl_c_ends_the_wait_for_a_silent_server() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let sandbox = Sandbox::new();
    let child = sandbox
        .command(&["-q", &format!("FROM 'http://{}/a.csv'", listener.local_addr().unwrap())])
        .env_clear()
        .spawn()
        .unwrap();
    let (mut socket, _) = listener.accept().unwrap();
    socket.read_exact(&mut [0]).unwrap();
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    assert!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr).contains("cancelled"));
}
