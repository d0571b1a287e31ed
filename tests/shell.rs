//! The shell and terminal output, as the screen shows them.

use crate::program::Sandbox;
use crate::terminal::Terminal;

const CTRL_C: &str = "\x03";

fn assert_has(screen: &str, wanted: &str) {
    assert!(screen.contains(wanted), "no {wanted:?} in:\n{screen}");
}

fn widest(screen: &str, first: char) -> usize {
    screen.lines().filter(|line| line.starts_with(first)).map(|line| line.chars().count()).max().unwrap()
}

#[test]
fn draws_a_table_with_types_and_a_footer() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    let screen = shell.enter(r"SELECT 7 AS n, '東京\e[2J' AS city, NULL::Nullable(Date) AS day");
    let table = "\
┌───────┬─────────────┬───────┐
│     n │ city        │ day   │
│ UInt8 │ String      │ Date? │
├───────┼─────────────┼───────┤
│     7 │ 東京\\x1B[2J │ NULL  │
└───────┴─────────────┴───────┘
1 row in set. Elapsed: ";
    assert_has(&screen, table);
    assert!(!screen.contains("Query id"), "{screen}");
    assert_has(
        &shell.enter("SELECT [(1, 'a/b')]::Array(Tuple(n UInt8, path String)) AS list"),
        r#"[{"n":1,"path":"a/b"}]"#,
    );
    shell.enter("SELECT NULL AS nothing");
    assert!(shell.cell_of("NULL").dim() && shell.cell_of("nothing").bold());
    assert_has(&shell.enter(r"SELECT '\e[2J' AS text\G"), "text: ␛[2J");
    assert_has(&shell.enter(r"SELECT 'copy \e[2J' INTO OUTFILE 'a.csv' AND STDOUT"), "copy ␛[2J");
    assert_has(&shell.enter(r"SELECT 'device \e[2J' INTO OUTFILE '/dev/stdout' FORMAT CSV"), "device ␛[2J");

    let screen = shell.enter("FROM numbers(100000)");
    assert_has(&screen, "│     19 │\n│      ⋮ │\n│  99980 │");
    assert_has(&screen, "99,960 rows not shown\n100,000 rows in set.");
    assert_has(&screen, " sec. Read 100.00 thousand rows, 800.00 KB.\n");
    assert_has(&shell.enter("SELECT sum(number) FROM _"), "4999950000");
    shell.press("exit\r");
    shell.wait_for("Bye.");
    assert!(shell.end().success());
}

#[test]
fn fits_the_table_to_the_window_as_it_is_now() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    let query = "SELECT number, repeat('x', 300) AS a FROM numbers(3)";
    assert_eq!(widest(&shell.enter(query), '│'), 80);
    shell.resize(200);
    assert_eq!(widest(&shell.enter(query), '│'), 200);

    shell.resize(60);
    let screen = shell.enter("SELECT *, *, * FROM 'fixtures/orders.csv'");
    assert_has(&screen, "columns not shown");
    assert!(widest(&screen, '│') <= 60);
    let screen = shell.enter("SELECT *, * FROM 'fixtures/orders.csv' LIMIT 2");
    assert!(!screen.contains("not shown") && screen.matches('┌').count() > 1, "{screen}");
}

#[test]
fn summarizes_in_one_table_at_any_width() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    let summarize = "SUMMARIZE SELECT number / 7 AS scheduled_hours, toDateTime(number) AS at FROM numbers(9000)";
    let screen = shell.enter(summarize);
    assert!(screen.matches('┌').count() == 1 && widest(&screen, '│') <= 80, "{screen}");
    for shown in ["9,000", "1285.57143", "1970-01-01", "02:29:59", "██████████", "Not shown: q25"] {
        assert_has(&screen, shown);
    }
    shell.resize(200);
    let screen = shell.enter(summarize);
    assert!(screen.contains("│ 1970-01-01 01:15:00 │") && !screen.contains("Not shown"), "{screen}");
}

#[test]
fn says_how_many_rows_were_changed() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    for engine in ["MergeTree ORDER BY n", "Memory"] {
        shell.enter(&format!("CREATE OR REPLACE TABLE t (n UInt8, m UInt8) ENGINE = {engine}"));
        for (input, shown) in [
            ("INSERT INTO t SELECT number, 0 FROM numbers(10)", "10 rows inserted."),
            ("UPDATE t SET m = 1 WHERE n < 3", "3 rows updated."),
            ("DELETE FROM t WHERE n = 9", "1 row deleted."),
            ("DELETE FROM t WHERE n = 9", "0 rows deleted."),
            ("ALTER TABLE t DELETE WHERE n < 2, UPDATE m = 2 WHERE m = 1", "1 row updated, 2 rows deleted."),
        ] {
            assert_has(&shell.enter(input), shown);
        }
    }
}

#[test]
fn opens_a_file_or_another_folder_but_loses_no_table() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    for (input, shown) in [
        (".open fixtures/orders.csv", "is the table orders."),
        (".open fixtures/ordres.csv", "there is no file"),
        ("CREATE TABLE scratch ORDER BY () AS FROM orders", "inserted"),
        (".open kept", "`scratch` would be lost"),
        ("DROP TABLE scratch; CREATE VIEW answer AS SELECT 42", "Ok."),
        (".open kept", "`answer` would be lost"),
        ("DROP VIEW answer; CREATE FUNCTION next AS x -> x + 1", "Ok."),
        (".open kept", "`next` would be lost"),
        ("DROP FUNCTION next; SET join_use_nulls = 1", "Ok."),
        (".open kept", "Tables are kept in kept."),
        ("CREATE TABLE t ORDER BY () AS SELECT toString(getSetting('join_use_nulls')) AS s", "inserted"),
        (".open other", "Tables are kept in other."),
        ("FROM t", "unknown table"),
        (".open kept", ""),
        ("FROM t", "│ true "),
    ] {
        assert_has(&shell.enter(input), shown);
    }
    shell.press("SELECT sum(number % 7) FROM numbers(1e14)\r");
    shell.wait_for(" left");
    shell.press(CTRL_C);
    shell.wait_for("Query was cancelled.");
}

#[test]
fn describes_whole_types_with_their_fields_as_a_tree() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    let stops = "Array(Tuple(place Tuple(x Float64, y Float64), name Nullable(String)))";
    shell.enter(&format!("CREATE TABLE trips (id UInt8 COMMENT 'the key', stops {stops}) ORDER BY id"));
    let table = "\
┌──────────┬──────────────────┬─────────┐
│ name     │ type             │ comment │
├──────────┼──────────────────┼─────────┤
│ id       │ UInt8            │ the key │
│ stops    │ Array(Tuple)     │         │
│ ├─ place │ Tuple            │         │
│ │  ├─ x  │ Float64          │         │
│ │  └─ y  │ Float64          │         │
│ └─ name  │ Nullable(String) │         │
└──────────┴──────────────────┴─────────┘";
    assert_has(&shell.enter("DESCRIBE trips"), table);
    assert_has(&shell.enter("INSERT INTO trips (id) VALUES (1), (2)"), "2 rows inserted.");

    let names = Vec::from_iter((1..=12).map(|number| format!("'level {number}'"))).join(", ");
    let screen = shell.enter(&format!("DESCRIBE (SELECT 1::Enum({names}) AS level)"));
    assert_has(&screen, "= 12)");
    assert!(widest(&screen, '│') <= 80);
}

#[test]
fn opens_files_as_tables_and_sends_results_to_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("my-cities.2026.csv", "city,land\nLisbon,Portugal\n");
    let shell = Terminal::shell(&sandbox, &["fixtures/orders.csv", "my-cities.2026.csv"]);
    assert_has(&shell.enter(r"\d"), "│ my_cities │\n│ orders    │");
    assert_has(&shell.enter("SELECT land, count() FROM orders JOIN my_cities USING city GROUP BY ALL"), " 52 │");
    shell.enter(".maxrows 4");
    assert_has(&shell.enter("FROM numbers(10)"), "6 rows not shown");
    shell.enter(".maxrows 1");
    assert_has(&shell.enter("FROM numbers(10)"), "9 rows not shown");
    for input in [".mode csv", ".once named.csv", "SELECT 1 AS n", ".once other.tsv", "SELECT 2 AS n", ".mode table"] {
        shell.enter(input);
    }
    assert_eq!([sandbox.read("named.csv"), sandbox.read("other.tsv")], ["\"n\"\n1\n", "2\n"]);
    for input in [".output all.tsv", "SELECT 1", r"\d", ".once one.tsv", "SELECT 9", "SELECT 2", ".output", "SELECT 3"]
    {
        shell.enter(input);
    }
    assert_eq!([sandbox.read("all.tsv"), sandbox.read("one.tsv")], ["1\n2\n", "9\n"]);
    assert_has(&shell.enter(".output ./my-cities.2026.csv"), "is open as the table `my_cities`");
    assert_has(&sandbox.run(&["fixtures/orders.csv"]).stderr, "only the shell opens");
}

#[test]
fn gives_each_series_of_a_chart_a_colour() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    let screen =
        shell.enter(r"SELECT intDiv(number, 2), ['a', 'b\e[2J'][number % 2 + 1], number FROM numbers(8) FORMAT Chart");
    assert_has(&screen, r"● a  ▲ b\x1B[2J");
    assert_ne!(shell.cell_of("● a").fgcolor(), shell.cell_of("▲ b").fgcolor());
}

#[test]
fn explains_functions_and_what_the_manual_has_on_a_word() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    for (topic, shown) in [
        ("sumIf", "An aggregate with a combinator"),
        ("arrayJoin", "Repeats the row for each element"),
        ("dictGet", "dictGetOrDefault"),
        ("row_number", "OVER (PARTITION BY"),
        ("JOIN", "ASOF"),
        ("max_threads", "(default: "),
        ("levenshtein", "editDistance"),
        ("startsWth", "startsWith"),
    ] {
        assert_has(&shell.enter(&format!(r"\h {topic}")), shown);
    }
}

#[test]
fn continues_open_input_and_keeps_a_paste_whole() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    shell.press("SELECT concat('a\r");
    shell.wait_for(":-] ");
    shell.press("b', 'c') AS text\r");
    shell.wait_for(r"│ a\nbc ");
    shell.wait_for_prompt();
    assert_has(&shell.enter("\x1b[200~SELECT 20\n+ 22 AS sum;\nSELECT 'second'\x1b[201~"), "│     42 │");
    shell.wait_for("│ second ");
    shell.wait_for_prompt();
    shell.press("SELECT 1 AS one,\r40 +\r3 AS sum\r");
    shell.wait_for("│     1 │     43 │");
    shell.wait_for_prompt();
    shell.press("SELECT 1 FROM\r\r");
    shell.wait_for("expected a table");
    shell.wait_for_prompt();

    shell.clear();
    shell.press("SELECT 'text', oops");
    shell.wait_for("oops");
    assert!(shell.cell_of("SELECT").bold() && shell.cell_of("'text'").fgcolor() != vt100::Color::Default);
    shell.press("\r");
    assert_has(&shell.wait_for("^^^^"), "Received exception:\nCode: 47. unknown column `oops`");

    let shell = Terminal::shell(&sandbox, &["-m"]);
    shell.press("SELECT 1\r+ 2 AS sum;\r");
    shell.wait_for("│      3 │");
}

#[test]
fn completes_what_belongs_at_the_cursor() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    shell.enter("CREATE TABLE planets (diameter UInt32, `full name` String) ORDER BY diameter");
    sandbox.write("moons.jsonl", r#"{"orbit": {"period": {"days": 27}}}"#);
    shell.enter("CREATE VIEW moons AS FROM 'moons.jsonl'");
    for (typed, completed) in [
        ("FROM moons WHERE orbit.pe\t.d\t", "WHERE orbit.period.days"),
        ("FROM file('moons.jsonl', JSONAsObject) AS m WHERE m.json.orbit.p\t", "m.json.orbit.period"),
        ("sele\t", "select"),
        ("SELECT toStartOfMont\t", "SELECT toStartOfMonth("),
        ("SELECT arrayJo\t", "SELECT arrayJoin("),
        ("SELECT date_pa\t", "SELECT date_part("),
        ("SELECT sumForE\t", "SELECT sumForEach("),
        ("SELECT 'a'::LowC\t", "::LowCardinality"),
        ("CREATE TABLE u (a LowC\t", "(a LowCardinality"),
        ("FROM \"moo\t", "FROM \"moons.jsonl\""),
        ("SELECT lagInF\t", "SELECT lagInFrame("),
        ("SELECT dictGetHi\t", "SELECT dictGetHierarchy("),
        ("SELECT * FROM pla\t", "SELECT * FROM planets"),
        ("SELECT * FROM system.query_\t", "SELECT * FROM system.query_log"),
        ("FROM planets AS p WHERE p.fu\t", "WHERE p.`full name`"),
        ("FROM 'fix\tord\tSELECT qua\t", "FROM 'fixtures/orders.csv'SELECT quantity"),
        (" FROM planets\x01SELECT dia\t", "SELECT diameter FROM planets"),
        ("SELECT 1 SETTINGS max_thr\t", "SETTINGS max_threads"),
        ("SELECT 1 FORMAT parq\t", "FORMAT Parquet"),
        ("\\pl\t", r"\plot"),
    ] {
        shell.clear();
        shell.press(typed);
        shell.wait_for(completed);
    }
}

#[test]
fn remembers_and_searches_inputs_from_one_run_to_the_next() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    shell.enter("SELECT 'apples and pears'");
    shell.enter("SELECT 'plums'");
    drop(shell);

    let shell = Terminal::shell(&sandbox, &[]);
    shell.press("SELECT 'app");
    shell.wait_for("SELECT 'apples and pears'");
    assert!(shell.cell_of("les and").dim());
    shell.clear();
    shell.press("\x12PEARS apples");
    shell.wait_for("apples': SELECT 'apples and pears'");
    shell.press("\x07\x14pears apples");
    shell.wait_for("failed reverse-i-search");
}

#[test]
fn runs_its_commands_and_the_startup_file() {
    let sandbox = Sandbox::new();
    std::fs::create_dir_all(sandbox.path(".config/granula")).unwrap();
    sandbox.write(".config/granula/startup.sql", "CREATE VIEW orders AS FROM 'fixtures/orders.csv'");
    sandbox.write("more.sql", "SELECT 'from a script'");
    let shell = Terminal::start(&sandbox, &[], &[("EDITOR", "sed -i s/script/pen/")]);
    shell.wait_for_prompt();
    for (input, shown) in [
        (r"\d", "│ orders "),
        (r"\d orders", "│ quantity "),
        (r"\l", "│ default "),
        (".schema", "CREATE VIEW default.orders"),
        (r"\h startsWith", "SELECT startsWith("),
        (r"\h row_number", "SELECT row_number() OVER"),
        (r"\?", r"\plot"),
        (r"\i more.sql", "│ from a script "),
        (r"\nope", "unknown command"),
        ("SELECT city, count() FROM orders GROUP BY city ORDER BY 2 DESC LIMIT 3", "3 rows in set"),
        (r"\plot", "│█████"),
        (r"\plot top.svg", ""),
        (r"\! grep Berlin top.svg", ">Berlin</text>"),
        (".once top.csv", ""),
        (".", "3 rows in set"),
        (r"\! wc -l top.csv", "3 top.csv"),
        (".echo on", ""),
        ("SELECT 1", "Query id: "),
        (".mode csv", ""),
        ("SELECT 'a script' AS text", "\"text\"\n\"a script\""),
    ] {
        assert_has(&shell.enter(input), shown);
    }
    shell.press("\\e\r");
    shell.wait_for(":) SELECT 'a pen' AS text");
}

#[test]
fn shows_progress_until_ctrl_c_and_lives_on() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &[]);
    shell.press("SELECT sum(number % 7) FROM numbers(1e14)\r");
    assert_has(&shell.wait_for(" left"), "░ 0%");
    shell.press(" ");
    shell.wait_for("Memory limit");
    shell.press("\t");
    let has_state = |screen: &str, name: &str, state: &str| {
        screen.lines().any(|line| line.contains(name) && line.trim_end().ends_with(state))
    };
    shell.wait_until("the graph", |screen| {
        screen.contains("○ Numbers") && has_state(screen, "ConvertingAggregated", "needs input")
    });
    shell.press(CTRL_C);
    shell.wait_for("Query was cancelled.");
    let screen = shell.wait_for_prompt();
    assert!(!screen.contains("RAM") && !screen.contains("Memory"), "{screen}");

    shell.enter(r"\! mkfifo quiet.csv; sleep 100 > quiet.csv &");
    shell.press("FROM file('quiet.csv', CSV, 'n UInt8')\r");
    shell.wait_for("RAM");
    shell.press(CTRL_C);
    shell.wait_for("Query was cancelled.");
    shell.wait_for_prompt();
    assert_has(&shell.enter("SELECT max(exception_code) FROM system.query_log"), " 394 │");
}

#[test]
fn draws_pipelines_and_marks_the_bottleneck() {
    let sandbox = Sandbox::new();
    let shell = Terminal::shell(&sandbox, &["--max_threads=2"]);
    let expected = "\
┌─────────────────────┐  ┌─────────────────────┐
│ NumbersRange 0 → 1  │  │ NumbersRange 0 → 1  │
└──────────┬──────────┘  └──────────┬──────────┘
┌──────────▼──────────┐  ┌──────────▼──────────┐
│ ExpressionTransform │  │ ExpressionTransform │";
    assert_has(&shell.enter("EXPLAIN PIPELINE graph = 1 SELECT number + 1 FROM numbers_mt(1e6)"), expected);
    sandbox.write("regions.csv", "city,region\nBerlin,east\n");
    let join = "FROM 'fixtures/orders.csv' AS o JOIN file('regions.csv') AS r USING city";
    let screen = shell.enter(&format!("EXPLAIN ANALYZE SELECT region, count() {join} GROUP BY 1 ORDER BY 2 LIMIT 5"));
    for shown in [": orders.csv", ": regions.csv", "●─╯ Joining", "◀ bottleneck"] {
        assert_has(&screen, shown);
    }
    assert!(screen.lines().count() <= 20, "{screen}");
    let screen = shell.enter("EXPLAIN ANALYZE graph = 1 SELECT number FROM numbers(1000) WHERE number % 4 = 0");
    assert_has(&screen, "1,000 → 250 rows");
    assert_eq!(screen.matches("◀ bottleneck").count(), 1);
    let logged = "FROM system.processors_profile_log SELECT output_rows WHERE input_rows = 1000";
    assert_has(&shell.enter(logged), " 250 │");
}

#[test]
fn a_command_on_a_terminal_draws_too_and_heeds_no_color_and_the_pager() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::start(&sandbox, &["-q", "SELECT NULL AS nothing"], &[("NO_COLOR", "1")]);
    terminal.wait_for("1 row in set.");
    assert!(!terminal.cell_of("NULL").dim() && !terminal.cell_of("nothing").bold());

    let terminal = Terminal::start(&sandbox, &["--pager", "wc -l", "-q", "FROM numbers(100)"], &[]);
    assert_has(&terminal.wait_for("100 rows in set."), "105\n");
    let terminal = Terminal::start(&sandbox, &["-q", "SELECT 1 FORMAT Parquet"], &[]);
    terminal.wait_for("[y/N]");
    terminal.press("\r");
    assert_eq!(terminal.end().code(), Some(36));
}
