use std::io::{Read, copy};
use std::net::{Shutdown, TcpListener, TcpStream};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{answer, expect_error};
use crate::program::Sandbox;
use crate::server::Server;

fn shard(sandbox: &Sandbox, first: u64) -> Server<'_> {
    let server = Server::plain(sandbox);
    server.query(&format!(
        "CREATE TABLE t ORDER BY id AS SELECT number AS id, toString(number % 3) AS kind FROM numbers({first}, 100)"
    ));
    server
}

fn address(server: &Server) -> String {
    format!("127.0.0.1:{}", server.tcp_port)
}

#[test]
fn as_much_of_a_query_as_can_is_sent_and_explain_shows_it() {
    let sandbox = Sandbox::new();
    let server = shard(&sandbox, 0);
    let t = format!("remote('{}', default.t)", address(&server));
    for (sql, expected, sent) in [
        (
            "SELECT kind, count() AS n FROM {t} GROUP BY kind ORDER BY n DESC LIMIT 1",
            "0\t34\n",
            "FROM default.t GROUP BY kind",
        ),
        ("SELECT count() FROM {t} AS a JOIN {t} AS b USING id", "100\n", "JOIN default.t AS b"),
        ("SELECT id FROM {t} ORDER BY id SETTINGS limit = 1, offset = 2", "2\n", "ORDER BY id"),
        ("SELECT id, currentDatabase() FROM {t} WHERE id % 50 = 7 AND kind = '1' LIMIT 1", "7\tdefault\n", "LIMIT 1"),
        ("SELECT sum(id) FROM {t} WHERE id IN (SELECT number FROM numbers(4))", "6\n", "SELECT `id` FROM default.t"),
        (
            "WITH 5 AS more SELECT * FROM numbers(1) AS a, (SELECT max(id) + more FROM {t}) AS b",
            "0\t104\n",
            "SELECT `id` FROM",
        ),
    ] {
        let sql = sql.replace("{t}", &t);
        assert_eq!(answer(&sql), expected, "{sql}");
        assert!(answer(&format!("EXPLAIN {sql}")).contains(sent), "{sql}");
    }
    assert_eq!(
        answer(&format!("SELECT count(), currentUser() FROM (SELECT id FROM {t}) SETTINGS max_result_rows = 2")),
        "100\tdefault\n"
    );
    assert_eq!(
        answer(&format!(
            "SELECT finalizeAggregation(x), currentUser() FROM (SELECT varPopState(id % 2) AS x FROM {t})"
        )),
        "0.25\tdefault\n"
    );
    // The server's own table of that name must not be taken for ours.
    assert_eq!(
        answer(&format!("CREATE TABLE t ENGINE = Memory AS SELECT 3 AS id; SELECT id FROM {t} WHERE id IN t")),
        "3\n"
    );
}

#[test]
fn shards_add_up_and_a_replica_stands_in() {
    let sandboxes = [Sandbox::new(), Sandbox::new()];
    let servers = [shard(&sandboxes[0], 0), shard(&sandboxes[1], 100)];
    let [first, second] = servers.each_ref().map(address);
    let down = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let sql =
        |addresses: String| format!("SELECT count(), uniqExact(kind), avg(id) FROM remote('{addresses}', default, t)");
    assert_eq!(answer(&sql(format!("{down}|{first},{second}"))), "200\t3\t99.5\n");
    expect_error(&sql(format!("{first},{down}")), &down.to_string());
    expect_error(&format!("INSERT INTO FUNCTION remote('{first},{second}', default.t) SELECT 1, 'a'"), "shards");
}

#[test]
fn an_insert_leaves_the_other_columns_to_the_server_and_takes_states() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    server.query(
        "CREATE TABLE t (id UInt8, twice UInt16 DEFAULT 2 * id, users AggregateFunction(uniq, String)) ORDER BY id",
    );
    let t = format!("remote('{}', default.t)", address(&server));
    answer(&format!("INSERT INTO FUNCTION {t} (id, users) SELECT 4, uniqState(toString(number)) FROM numbers(9)"));
    answer(&format!("INSERT INTO FUNCTION {t} FORMAT JSONEachRow {{\"id\": 5}}"));
    assert_eq!(server.query("SELECT sum(twice), uniqMerge(users) FROM t"), "18\t9\n");
}

#[test]
fn a_cut_connection_is_an_error() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    let (relay, far) = (TcpListener::bind("127.0.0.1:0").unwrap(), address(&server));
    let near = relay.local_addr().unwrap();
    std::thread::spawn(move || {
        for client in relay.incoming().flatten() {
            let server = TcpStream::connect(&far).unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            std::thread::spawn(move || copy(&mut from, &mut to));
            std::thread::spawn(move || {
                (copy(&mut (&server).take(1 << 20), &mut &client), client.shutdown(Shutdown::Both))
            });
        }
    });
    expect_error(&format!("SELECT number FROM remote('{near}', numbers(1000000)) FORMAT Null"), &near.to_string());
}

#[test]
fn ctrl_c_cancels_the_query_there_too() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    let sql = format!("SELECT sum(cityHash64(number)) FROM remote('{}', system.numbers)", address(&server));
    let mut child = sandbox.command(&["-q", &sql]).spawn().unwrap();
    while server.post("", "SELECT count() FROM system.processes WHERE query LIKE 'SELECT sum(%'").body != "1\n" {
        assert!(child.try_wait().unwrap().is_none());
    }
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    child.wait().unwrap();
    server.await_running(0);
}

#[test]
fn no_error_shows_the_password() {
    let down = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for arguments in ["'me', 'the-secret')", "'me' 'the-secret')", "'me', 'the-secret'"] {
        assert!(!expect_error(&format!("FROM remote('{down}', default.t, {arguments}"), "Code").contains("the-secret"));
    }
}
