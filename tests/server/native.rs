//! The native protocol, through `granula client` and packet by packet.

use column::{Chunk, Column, parse_structure};
use protocol::{Query, ServerPacket};

use super::*;

#[test]
fn a_script_prints_the_same_through_a_server() {
    let script = "
        CREATE TABLE t (id UInt8, tags Map(String, UInt8), at DateTime DEFAULT '2024-02-29 01:02:03', twice UInt16 MATERIALIZED id * 2,
            city LowCardinality(Nullable(String)), doc JSON, note String DEFAULT concat('n', toString(twice - twice))) ORDER BY id;
        INSERT INTO t (id, tags, city, doc) VALUES (1, {'a': 1}, NULL, '{\"k\": [1, 2]}'), (1 + 1, {}, 'Lima', '{}');
        INSERT INTO t (id, at) FORMAT JSONEachRow {\"id\": 3}

        INSERT INTO t (id) SELECT x + 3 FROM input('x UInt8') FORMAT CSV 1

        SELECT *, twice FROM t ORDER BY id FORMAT JSONEachRow;
        SELECT id % 2 AS odd, count() FROM t GROUP BY odd WITH TOTALS ORDER BY odd SETTINGS extremes = 1 FORMAT PrettyCompact;
        SET format_csv_delimiter = ';', session_timezone = 'Asia/Tokyo', param_more = 'it\\'s';
        SELECT at, {least:UInt8}, {more:String} FROM t WHERE id = 1 FORMAT CSV;
        CREATE DATABASE shop; USE shop; SELECT currentDatabase(); SELECT 1 WHERE 0 FORMAT CSVWithNames; SELECT 2 AS x\\G";
    let sandbox = Sandbox::new();
    let flags = ["--param_least=5", "-q", script];
    let [local, served] = [sandbox.run(&flags), Server::plain(&sandbox).client(&flags, b"")];
    assert_eq!([local.status, served.status], [Some(0); 2], "{}{}", local.stderr, served.stderr);
    assert_eq!(served.stdout, local.stdout);
}

#[test]
fn the_client_reads_and_writes_its_own_files() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    sandbox.write("in.csv", csv(3));
    server.query(&format!(
        "{CREATE}; INSERT INTO t FROM INFILE 'in.csv'; SELECT * FROM t ORDER BY id INTO OUTFILE 'out.tsv'"
    ));
    assert_eq!(sandbox.read("out.tsv"), csv(3).replace(',', "\t"));

    let insert = ["-q", "INSERT INTO t FORMAT CSV"];
    assert_eq!(server.client(&insert, csv(200_000).as_bytes()).status, Some(0));
    assert_ne!(server.client(&insert, (csv(10) + "ten,name\n").as_bytes()).status, Some(0));
    assert_eq!(server.query("SELECT count(), sum(id) FROM t"), "200003\t19999900003\n");
}

#[test]
fn a_default_of_the_server_reads_no_file_of_the_client() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    sandbox.write("own.txt", "private");
    server.query("CREATE TABLE t (id UInt8, text String DEFAULT file('own.txt', '')) ORDER BY id");
    let run = server.client(&["-q", "INSERT INTO t FORMAT JSONEachRow {\"id\": 1}"], b"");
    assert!(run.stderr.contains("reads a file"), "{}", run.stderr);
}

#[test]
fn an_error_has_its_code_and_leaves_the_connection_usable() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    let script = "CREATE TEMPORARY TABLE mine AS SELECT 7; SELEC 1; SELECT throwIf(number = 200000) FROM numbers(300000) FORMAT Null;
        INSERT INTO missing VALUES (1); INSERT INTO mine VALUES ('x'); SELECT * FROM mine";
    let run = server.client(&["--ignore-error", "-q", script], b"");
    assert_eq!(run.stdout, "7\n");
    assert!(["Code: 62.", "Code: 395.", "Code: 60."].iter().all(|code| run.stderr.contains(code)), "{}", run.stderr);
    assert_eq!(server.client(&["-q", "SELECT * FROM mine"], b"").status, Some(60));
    assert_eq!(server.client(&["--max_result_rows=1", "-q", "SELECT * FROM numbers(2)"], b"").status, Some(396 % 256));
}

#[test]
fn a_cancel_or_a_closed_connection_stops_the_query() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    let mut connection = server.connect().unwrap();
    // The second is computed while the query is still being planned.
    for sql in [ENDLESS.to_owned(), format!("SELECT ({ENDLESS})")] {
        connection.send_query(&Query::of(&sql)).unwrap();
        assert!(matches!(connection.receive(), Ok(ServerPacket::Progress(progress)) if progress.read.total_rows > 0));
        connection.cancel();
        server.await_running(0);
    }
    connection.send_query(&Query::of(ENDLESS)).unwrap();
    server.await_running(1);
    drop(connection);
    server.await_running(0);
}

#[test]
fn an_insert_that_is_not_ended_leaves_nothing() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    server.query(CREATE);
    let header = parse_structure("id UInt64").unwrap();
    for (rows, ending) in [(10_u64, "cancel"), (500_000, "cancel"), (10, "close"), (500_000, "close"), (500_000, "end")]
    {
        let mut connection = server.connect().unwrap();
        connection.send_query(&Query::of("INSERT INTO t (id) VALUES")).unwrap();
        assert!(matches!(connection.receive(), Ok(ServerPacket::Data(block)) if *block.header == *header));
        connection.send_block(&header, &Chunk::new(vec![Column::from_iter(0..rows)], rows as usize)).unwrap();
        match ending {
            "cancel" => connection.cancel(),
            "end" => connection.end_blocks().unwrap(),
            _ => drop(connection),
        }
        server.await_running(0);
    }
    assert_eq!(server.query("SELECT count() FROM t"), "500000\n");
}

#[test]
fn a_script_can_open_and_close_the_ports() {
    let sandbox = Sandbox::new();
    let script = "CREATE TABLE t ENGINE = Memory AS SELECT 7; SYSTEM START LISTEN HTTP; SELECT * FROM table; SYSTEM STOP LISTEN QUERIES ALL";
    let mut command = sandbox.command(&["--http_port", "0", "-S", "word String", "-q", script]);
    let mut child = command.env_remove("GRANULA_PASSWORD").spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    let ask = |sql: &str| {
        exchange(TcpStream::connect(("127.0.0.1", ports_in(&line)[0])).unwrap(), "POST /", "", sql.as_bytes())
    };
    assert_eq!(ask("SELECT * FROM t").text(), "7\n");
    ask("SELECT file('script.sql')").expect_error(403, 291);
    ask("SYSTEM START LISTEN TCP").expect_error(403, 497);
    drop(child.stdin.take());
    assert!(child.wait().unwrap().success());
}
