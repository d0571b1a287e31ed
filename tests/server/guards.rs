//! Who may enter, and what a client may reach.

use std::sync::Arc;

use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::*;

const READER: &str = "user=reader&password=second-secret";
const BOTH_USERS: [(&str, &str); 2] = [("GRANULA_PASSWORD", PASSWORD), ("GRANULA_READER_PASSWORD", "second-secret")];

#[test]
fn a_password_is_needed_on_both_ports_and_beyond_loopback() {
    let sandbox = Sandbox::new();
    // This address is set aside for examples, so even a faulty server could not listen on it.
    let refused = Run::of(server_command(&sandbox, &["--listen_host", "192.0.2.1"]), b"");
    assert!(refused.stderr.contains("GRANULA_PASSWORD"), "{}", refused.stderr);

    let server = Server::start(&sandbox, &[], &BOTH_USERS[..1]);
    assert_eq!(server.client(&["--password", PASSWORD, "-q", "SELECT 1"], b"").stdout, "1\n");
    assert_eq!(server.client(&["--password", "first", "-q", "SELECT 1"], b"").status, Some(516 % 256));
    // The second is `default:first-secret`.
    for header in
        [format!("X-ClickHouse-Key: {PASSWORD}\r\n"), "Authorization: Basic ZGVmYXVsdDpmaXJzdC1zZWNyZXQ=\r\n".into()]
    {
        assert_eq!(server.request("POST /", &header, b"SELECT currentUser()").text(), "default\n");
    }
    for credentials in ["", "password=first", "user=reader", &format!("user=other&password={PASSWORD}")] {
        server.post(credentials, "SELECT 1").expect_error(401, 516);
    }
}

#[test]
fn the_reader_changes_nothing_and_lifts_no_limit() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["--max_result_rows=5", "--max_execution_time=50"], &BOTH_USERS);
    let owner = format!("password={PASSWORD}");
    server.post(&owner, CREATE).text();
    assert_eq!(
        server.post(&format!("{READER}&max_result_rows=2"), "SELECT currentUser(), count() FROM t").text(),
        "reader\t0\n"
    );
    for sql in [
        "INSERT INTO t VALUES (1, 'a')",
        "DROP TABLE t",
        "INSERT INTO FUNCTION file('a.csv') SELECT 1",
        "BACKUP TABLE t TO File('b')",
        "KILL QUERY WHERE 1",
        "SET readonly = 0",
        "SET max_result_rows = 6",
        "SET max_execution_time = DEFAULT",
        "SELECT 1 SETTINGS max_result_rows = 0",
        "SELECT 1 SETTINGS max_memory_usage = 1000000000000000",
        "SELECT * FROM format(CSV, '1') SETTINGS input_format_record_errors_file_path = 'e.csv'",
    ] {
        server.post(READER, sql).expect_error(403, 164);
    }
    server.post(&format!("{READER}&max_result_rows=6"), "SELECT 1").expect_error(403, 164);
    server.post(READER, "SELECT * FROM (SELECT * FROM numbers(9) SETTINGS max_result_rows = 0)").expect_error(500, 396);
    let users = "SELECT DISTINCT user FROM system.query_log ORDER BY user";
    assert_eq!(
        [server.post(READER, users).text(), server.post(&owner, users).text()],
        ["reader\n", "default\nreader\n"]
    );
    let run = server.client(&["--user", "reader", "--password", "second-secret", "-q", "TRUNCATE t"], b"");
    assert_eq!(run.status, Some(164));
}

#[test]
fn a_web_page_of_another_origin_is_refused() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    for headers in [
        "Origin: http://pages.example\r\n",
        "Origin: null\r\n",
        "Origin: http://localhost:1\r\n",
        "Sec-Fetch-Site: cross-site\r\n",
        "Host: pages.example\r\n",
        "Host: localhost.example\r\n",
    ] {
        server.request("POST /", headers, b"SELECT 1").expect_error(403, 497);
    }
    assert_eq!(
        server.request("POST /", "Origin: http://localhost\r\nSec-Fetch-Site: same-origin\r\n", b"SELECT 1").text(),
        "1\n"
    );
}

#[test]
fn every_way_to_a_file_is_confined() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path("data/user_files").join(name)).unwrap()
    };
    sandbox.write("private.csv", "hidden\n");
    sandbox.write("data/user_files/open.csv", "open\n");
    sandbox.query("CREATE TABLE old (x String) ORDER BY x; BACKUP TABLE old TO File('private.zip')");
    link("private.csv", "link.csv");
    link("escaped.csv", "dangling.csv");
    link(".", "folder");
    let ask = |sql: &str| server.post("", sql);
    assert_eq!(
        ask("SELECT x, file('open.csv'), _path LIKE '%/user_files/open.csv' FROM file('*.csv', CSV, 'x String')")
            .text(),
        "open\topen\\n\t1\n"
    );
    ask("CREATE TABLE t (x String) ORDER BY x; ").text();
    ask("BACKUP TABLE t TO File('inside')").text();
    ask("CREATE TABLE inside (x String) ENGINE = File(CSV, 'open.csv')").text();
    assert_eq!(ask("SELECT * FROM inside").text(), "open\n");

    let absolute = sandbox.path("").display().to_string();
    for (number, way) in [absolute.as_str(), "../../", "folder/"].into_iter().enumerate() {
        for sql in [
            "SELECT * FROM '@private.csv'",
            "SELECT * FROM file('@*.csv', CSV, 'x String')",
            "SELECT * FROM file('@private.zip :: *', RawBLOB)",
            "SELECT file('@private.csv', 'none')",
            "SELECT file(materialize('@private.csv'))",
            "SELECT * FROM sqlite('@private.csv', 't')",
            "CREATE DATABASE d ENGINE = SQLite('@private.csv')",
            "INSERT INTO t FROM INFILE '@private.csv'",
            "INSERT INTO FUNCTION file('@escaped.csv') SELECT 1",
            "INSERT INTO FUNCTION file('@escaped{_partition_id}.csv') PARTITION BY '' SELECT 1",
            "CREATE TABLE f ENGINE = File(CSV, '@private.csv')",
            "BACKUP TABLE t TO File('@escaped.csv')",
            "BACKUP TABLE t TO File('next') SETTINGS base_backup = File('@private.zip')",
            "RESTORE TABLE old FROM File('@private.zip')",
            "SELECT 1 SETTINGS format_template_row = '@private.csv' FORMAT Template",
            "SELECT * FROM 'open.csv' SETTINGS input_format_record_errors_file_path = '@escaped.csv'",
        ] {
            let reply = ask(&sql.replace('@', way));
            assert!(reply.body.starts_with("Code: 291."), "{way} {sql}: {}", reply.body);
        }
        // These fail either when they are created or when they are used.
        for (create, uses) in [
            ("CREATE TABLE f# (x String) ENGINE = File(CSV, '@private.csv')", ["SELECT * FROM f#", "TRUNCATE f#"]),
            (
                "CREATE DICTIONARY d# (x String) PRIMARY KEY x SOURCE(FILE(path '@private.csv' format 'CSV')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0)",
                ["SELECT * FROM d#", "SELECT dictHas('d#', 'hidden')"],
            ),
            (
                "CREATE TABLE m# (x String, y String DEFAULT file(x)) ORDER BY x",
                ["INSERT INTO m# (x) VALUES ('@private.csv')", "INSERT INTO m# (x) SELECT '@private.csv'"],
            ),
        ] {
            let filled = |sql: &str| sql.replace('@', way).replace('#', &number.to_string());
            ask(&filled(create));
            uses.into_iter().for_each(|sql| assert_ne!(ask(&filled(sql)).status, 200, "{way} {sql}"));
        }
        for lake in ["deltaLakeLocal('@fixtures')", "icebergLocal('@fixtures')"] {
            assert!(ask(&format!("SELECT * FROM {}", lake.replace('@', way))).body.contains("there is no folder"));
        }
    }
    ask("SELECT * FROM 'link.csv'").expect_error(403, 291);
    ask("INSERT INTO FUNCTION file('dangling.csv') SELECT 1").expect_error(403, 291);
    ask("SELECT 1 INTO OUTFILE 'any.csv'").expect_error(500, 358);
    assert!(!sandbox.path("escaped.csv").exists() && sandbox.read("private.csv") == "hidden\n");
}

#[test]
fn a_refresh_in_the_background_is_confined() {
    let sandbox = Sandbox::new();
    sandbox.write("private.csv", "hidden\n");
    let create = "CREATE MATERIALIZED VIEW v REFRESH EVERY 1 SECOND ORDER BY () EMPTY AS SELECT * FROM file('private.csv', CSV, 'x String')";
    let server = Server::plain(&sandbox);
    sandbox.write("data/user_files/private.csv", "open\n");
    server.query(create);
    eventually(|| !server.query("SELECT * FROM v").is_empty());
    assert_eq!(server.query("SELECT * FROM v"), "open\n");
}

#[test]
fn both_ports_speak_tls_given_a_certificate() {
    let sandbox = Sandbox::new();
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    sandbox.write("own.pem", own.cert.pem());
    sandbox.write("own.key", own.signing_key.serialize_pem());
    sandbox.write("other.pem", other.cert.pem());
    let server = Server::start(&sandbox, &["--certificate", "own.pem", "--private_key", "own.key"], &[]);
    let sum = |flags: &[&str], trusted: &str| {
        let mut command = server.client_command(&["-q", "SELECT * FROM numbers(300000)"]);
        command.args(flags).env("SSL_CERT_FILE", trusted).env_remove("SSL_CERT_DIR");
        Run::of(command, b"")
    };
    assert_eq!(sum(&["--secure"], "own.pem").stdout.lines().count(), 300_000);
    assert!(sum(&["--secure"], "other.pem").stderr.contains("certificate"));
    assert_ne!(sum(&[], "own.pem").status, Some(0));

    let mut roots = RootCertStore::empty();
    roots.add(own.cert.der().clone()).unwrap();
    let config = ClientConfig::builder_with_provider(protocol::tls::provider());
    let config = Arc::new(
        config.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots).with_no_client_auth(),
    );
    let tls =
        StreamOwned::new(ClientConnection::new(config, "127.0.0.1".try_into().unwrap()).unwrap(), server.http_socket());
    assert_eq!(exchange(tls, "POST /", "", b"SELECT * FROM numbers(500000)").text().lines().count(), 500_000);
}

#[test]
fn what_passes_a_limit_is_refused_at_once() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["--max_concurrent_queries", "1"], &[]);
    let mut busy = server.connect().unwrap();
    busy.send_query(&protocol::Query::of(ENDLESS)).unwrap();
    busy.receive().unwrap();
    server.post("", "SELECT 1").expect_error(503, 202);
    server.post("", "KILL QUERY WHERE 1 SYNC").text();
    assert_eq!(server.request("GET /", &format!("X: {}\r\n", "x".repeat(2 << 20)), b"").status, 431);

    // A hello whose first string claims a terabyte.
    let mut socket = TcpStream::connect(("127.0.0.1", server.tcp_port)).unwrap();
    socket.write_all(b"\0\x80\x80\x80\x80\x80\x20").unwrap();
    let mut answer = Vec::new();
    socket.read_to_end(&mut answer).unwrap();
    assert!(String::from_utf8_lossy(&answer).contains("the limit is"));

    drop(server);
    let server = Server::start(&sandbox, &["--max_connections", "1", "--idle_timeout", "2"], &[]);
    let mut idle = server.connect().unwrap();
    assert!(server.connect().is_err());
    eventually(|| !idle.is_usable());
}
