-- A row goes once its time has come, and one whose time is zero never does.
CREATE TABLE visits (day Date, id UInt8) ENGINE = MergeTree ORDER BY id;
INSERT INTO visits VALUES ('2001-01-01', 1), ('2100-01-01', 2), ('1970-01-01', 3);
ALTER TABLE visits MODIFY TTL day;
SELECT id FROM visits ORDER BY id;
--> 2
--> 3
ALTER TABLE visits REMOVE TTL;
INSERT INTO visits VALUES ('2001-01-01', 4);
OPTIMIZE TABLE visits FINAL;
SELECT id FROM visits ORDER BY id;
--> 2
--> 3
--> 4
ALTER TABLE visits MATERIALIZE TTL;
--! INCORRECT_QUERY

-- A long retention does not wrap around to the past, in any type or unit.
CREATE TABLE kept (day Date, moment DateTime, fine DateTime64(3), wide Date32, years UInt16) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO kept VALUES ('2020-05-05', '2020-05-05 10:00:00', '2020-05-05 10:00:00.5', '2020-05-05', 150);
ALTER TABLE kept MODIFY TTL moment + INTERVAL 36500 DAY;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL moment + INTERVAL 5200 WEEK;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL moment + INTERVAL 900000 HOUR;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL moment + INTERVAL 100 YEAR;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL day + INTERVAL 50000 DAY;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL day + 50000;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL addDays(day, years * 365);
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL moment + 36500 * 86400;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL wide + INTERVAL 200 YEAR;
SELECT count() FROM kept;
--> 1

-- Unlike ClickHouse, which wraps where the expression goes back to a narrow type, or past the end of a wide one.
ALTER TABLE kept MODIFY TTL toDateTime(fine) + INTERVAL 36500 DAY;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL toDateTime(fine + INTERVAL 100 YEAR);
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL toStartOfDay(wide + INTERVAL 100 YEAR);
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL toDate(moment) + INTERVAL 900000 HOUR;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL toDateTime64(fine, 9) + INTERVAL 110000 DAY;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL if(years > 100, moment + INTERVAL 36500 DAY, moment);
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL moment + INTERVAL 36500 DAY - INTERVAL 1 DAY;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL moment + INTERVAL 100 YEAR - INTERVAL 90 YEAR;
SELECT count() FROM kept;
--> 1
ALTER TABLE kept MODIFY TTL least(moment + INTERVAL 36500 DAY, moment + INTERVAL 1 DAY);
SELECT count() FROM kept;
--> 0

-- Nor does the TTL of a column, or one with GROUP BY.
CREATE TABLE notes (moment DateTime, id UInt8, long String TTL moment + INTERVAL 36500 DAY, short String DEFAULT 'gone' TTL moment + INTERVAL 1 DAY) ENGINE = MergeTree ORDER BY id;
INSERT INTO notes VALUES ('2020-05-05 10:00:00', 1, 'a', 'b'), ('2100-05-05 10:00:00', 2, 'c', 'd');
OPTIMIZE TABLE notes FINAL;
SELECT id, long, short FROM notes ORDER BY id;
--> 1	a	gone
--> 2	c	d
CREATE TABLE rolled (moment DateTime, id UInt8, amount UInt32) ENGINE = MergeTree ORDER BY id TTL moment + INTERVAL 36500 DAY GROUP BY id SET amount = sum(amount);
INSERT INTO rolled VALUES ('2020-05-05 10:00:00', 1, 5), ('2020-05-06 10:00:00', 1, 6);
OPTIMIZE TABLE rolled FINAL;
SELECT amount FROM rolled ORDER BY amount;
--> 5
--> 6
CREATE TABLE summed (moment DateTime, id UInt8, amount UInt32) ENGINE = MergeTree ORDER BY id TTL moment + INTERVAL 1 DAY GROUP BY id SET amount = sum(amount);
INSERT INTO summed VALUES ('2020-05-05 10:00:00', 1, 5), ('2020-05-06 10:00:00', 1, 6), ('2100-01-01 00:00:00', 1, 100), ('2020-05-05 10:00:00', 2, 7);
OPTIMIZE TABLE summed FINAL;
SELECT id, amount FROM summed ORDER BY id, amount;
--> 1	11
--> 1	100
--> 2	7

-- A time before 1970 has come.
CREATE TABLE old (day Date32, id UInt8) ENGINE = MergeTree ORDER BY id;
INSERT INTO old VALUES ('1950-01-01', 1), ('2200-01-01', 2);
ALTER TABLE old MODIFY TTL day + INTERVAL 1 DAY;
SELECT id FROM old;
--> 2

-- WHERE picks the rows that a rule is for, and an UPDATE of the time applies it again.
CREATE TABLE mixed (day Date, kind String) ENGINE = MergeTree ORDER BY kind;
INSERT INTO mixed VALUES ('2001-01-01', 'debug'), ('2001-01-01', 'error'), ('2100-01-01', 'debug'), ('2001-01-01', 'trace');
ALTER TABLE mixed MODIFY TTL day + INTERVAL 1 DAY WHERE kind = 'debug', day + INTERVAL 1 YEAR WHERE kind = 'trace';
SELECT * FROM mixed ORDER BY kind;
--> 2100-01-01	debug
--> 2001-01-01	error
ALTER TABLE mixed UPDATE day = '2002-02-02' WHERE kind = 'debug';
SELECT * FROM mixed ORDER BY kind;
--> 2001-01-01	error

-- With ttl_only_drop_parts, a part goes whole or stays whole, until OPTIMIZE FINAL.
CREATE TABLE whole (day Date, id UInt8) ENGINE = MergeTree PARTITION BY id % 2 ORDER BY id SETTINGS ttl_only_drop_parts = 1, max_number_of_merges_with_ttl_in_pool = 0;
INSERT INTO whole VALUES ('2001-01-01', 1), ('2100-01-01', 3), ('2001-01-01', 2), ('2001-01-01', 4);
ALTER TABLE whole MODIFY TTL day + INTERVAL 1 DAY;
SELECT id FROM whole ORDER BY id;
--> 1
--> 3
OPTIMIZE TABLE whole FINAL;
SELECT id FROM whole ORDER BY id;
--> 3

-- Two settings keep MODIFY TTL from removing anything at once.
CREATE TABLE later (day Date) ENGINE = MergeTree ORDER BY day SETTINGS max_number_of_merges_with_ttl_in_pool = 0;
INSERT INTO later VALUES ('2001-01-01'), ('2100-01-01');
ALTER TABLE later MODIFY TTL day + INTERVAL 1 DAY SETTINGS materialize_ttl_after_modify = 0;
SELECT count() FROM later;
--> 2
ALTER TABLE later MODIFY SETTING materialize_ttl_recalculate_only = 1;
ALTER TABLE later MATERIALIZE TTL;
SELECT count() FROM later;
--> 2
ALTER TABLE later RESET SETTING materialize_ttl_recalculate_only;
ALTER TABLE later MATERIALIZE TTL;
SELECT count() FROM later;
--> 1

-- A TTL must depend on the row, and be a time.
ALTER TABLE later MODIFY TTL now() - INTERVAL 30 DAY;
--! BAD_ARGUMENTS at `now() - INTERVAL 30 DAY`
ALTER TABLE later MODIFY TTL toDate('2001-01-01');
--! BAD_ARGUMENTS at `toDate('2001-01-01')`
ALTER TABLE later MODIFY TTL 5;
--! BAD_TTL_EXPRESSION at `5`
ALTER TABLE later MODIFY TTL toString(day);
--! BAD_TTL_EXPRESSION at `toString(day)`
CREATE TABLE refused (day Date, note String TTL today()) ENGINE = MergeTree ORDER BY day;
--! BAD_ARGUMENTS at `today()`
CREATE TABLE refused (day Date TTL day + 1) ENGINE = MergeTree ORDER BY day;
--! ILLEGAL_COLUMN at `day`
SELECT count() FROM later;
--> 1
ALTER TABLE later MODIFY TTL toDate('2001-01-01') SETTINGS allow_suspicious_ttl_expressions = 1;
SELECT count() FROM later;
--> 0

-- Unlike ClickHouse, nor does the default of a column that a TTL reads wrap around.
CREATE TABLE planned (made DateTime, ends DateTime DEFAULT made + INTERVAL 36500 DAY, until DateTime MATERIALIZED made + 36500 * 86400) ENGINE = MergeTree ORDER BY made TTL least(ends, until);
INSERT INTO planned (made) VALUES ('2020-05-05 10:00:00');
OPTIMIZE TABLE planned FINAL;
SELECT ends, until FROM planned;
--> 2105-01-01 00:00:00	2105-01-01 00:00:00

-- Nor does a count that is too large for an interval.
CREATE TABLE leased (made DateTime, span UInt64) ORDER BY made
TTL least(made + toIntervalSecond(span), addDays(made, span), made + span, made + INTERVAL span MONTH);
INSERT INTO leased VALUES ('2020-05-05 10:00:00', 18446744073709551615), ('2020-05-05 10:00:00', 1);
OPTIMIZE TABLE leased FINAL;
SELECT span FROM leased;
--> 18446744073709551615

-- A column's new TTL is applied at once, as a table's is.
CREATE TABLE visits_kept (day Date, address String) ENGINE = MergeTree ORDER BY day;
INSERT INTO visits_kept VALUES ('2001-01-01', 'old'), ('2090-01-01', 'new');
ALTER TABLE visits_kept MODIFY COLUMN address String TTL day + INTERVAL 1 DAY;
SELECT * FROM visits_kept ORDER BY day;
--> 2001-01-01	
--> 2090-01-01	new
