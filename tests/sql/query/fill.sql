CREATE TABLE readings (probe String, step Int32, level Int32) ORDER BY (probe, step);
INSERT INTO readings VALUES ('a', 1, 10), ('a', 4, 40), ('b', 3, 7);

-- The keys between the rows are filled in, with defaults in the other columns. TO is not itself filled.
SELECT step, level FROM readings ORDER BY step WITH FILL;
--> 1	10
--> 2	0
--> 3	7
--> 4	40
SELECT step FROM readings ORDER BY step WITH FILL FROM -1;
--> -1
--> 0
--> 1
--> 2
--> 3
--> 4
SELECT step FROM readings ORDER BY step WITH FILL TO 6;
--> 1
--> 2
--> 3
--> 4
--> 5
SELECT step FROM readings ORDER BY step WITH FILL FROM 2 TO 3;
--> 1
--> 2
--> 3
--> 4
SELECT step FROM readings ORDER BY step WITH FILL FROM 0 TO 7 STEP 3;
--> 0
--> 1
--> 3
--> 4
--> 6
SELECT step FROM readings ORDER BY step DESC WITH FILL FROM 5 TO -2 STEP -2;
--> 5
--> 4
--> 3
--> 1
--> -1
SELECT step FROM readings ORDER BY step DESC WITH FILL;
--> 4
--> 3
--> 2
--> 1
SELECT step FROM readings WHERE 0 ORDER BY step WITH FILL FROM 1 TO 3;
--> 1
--> 2
SELECT step FROM readings WHERE 0 ORDER BY step WITH FILL TO 3;
SELECT arrayJoin([1, 1, 3]) AS n ORDER BY n WITH FILL;
--> 1
--> 1
--> 2
--> 3
SELECT step, step * 2, 'x' FROM readings WHERE step < 4 ORDER BY step WITH FILL;
--> 1	2	x
--> 2	0	
--> 3	6	x
SELECT level FROM readings WHERE step < 4 ORDER BY step WITH FILL;
--> 10
--> 0
--> 7
SELECT step FROM readings ORDER BY step WITH FILL TO 1000000 LIMIT 2 OFFSET 5;
--> 6
--> 7
SELECT count() FROM (SELECT step FROM readings ORDER BY step WITH FILL) WHERE step = 2;
--> 1

-- Floats, decimals, dates and times have steps of their own kinds.
SELECT arrayJoin([0, 1.0]) AS n ORDER BY n WITH FILL STEP 0.5;
--> 0
--> 0.5
--> 1
SELECT toDate('2024-02-28') + arrayJoin([0, 2]) AS day ORDER BY day WITH FILL;
--> 2024-02-28
--> 2024-02-29
--> 2024-03-01
SELECT toDate('2024-01-01') AS day ORDER BY day WITH FILL TO toDate('2024-04-01') STEP INTERVAL 1 MONTH;
--> 2024-01-01
--> 2024-02-01
--> 2024-03-01
SELECT toDateTime('2024-01-01 23:00:00', 'UTC') + arrayJoin([0, 7200]) AS time ORDER BY time WITH FILL STEP INTERVAL 1 HOUR;
--> 2024-01-01 23:00:00
--> 2024-01-02 00:00:00
--> 2024-01-02 01:00:00
SELECT toDateTime('2024-03-30 12:00:00', 'Europe/Oslo') AS time ORDER BY time WITH FILL TO time + 100000 STEP INTERVAL 1 DAY;
--> 2024-03-30 12:00:00
--> 2024-03-31 12:00:00
SELECT toUInt8(253) AS n ORDER BY n WITH FILL TO 255;
--> 253
--> 254

-- Keys before the filled one part the rows into runs that are filled on their own.
SELECT probe, step FROM readings ORDER BY probe, step WITH FILL;
--> a	1
--> a	2
--> a	3
--> a	4
--> b	3
SELECT probe, step FROM readings ORDER BY probe DESC, step WITH FILL FROM 2 TO 4;
--> b	2
--> b	3
--> a	1
--> a	2
--> a	3
--> a	4

-- Of several filled keys, the last runs through its range for each value of those before, from FROM every time.
SELECT a, b FROM values('a Int8, b Int8', (1, 1), (2, 0)) ORDER BY a WITH FILL, b WITH FILL FROM 0 TO 2;
--> 1	0
--> 1	1
--> 2	0
--> 2	1
SELECT a, b FROM values('a Int8, b Int8', (1, 0), (3, -4)) ORDER BY a WITH FILL, b WITH FILL FROM 0 TO 2;
--> 1	0
--> 1	1
--> 2	0
--> 2	1
--> 3	-4
--> 3	0
--> 3	1
SELECT a, b FROM values('a Int8, b Int8', (2, 5), (1, 9)) ORDER BY a DESC WITH FILL, b DESC WITH FILL FROM 5 TO 3;
--> 2	5
--> 2	4
--> 1	9
--> 1	5
--> 1	4

-- STALENESS stops the filling that far after a real row.
SELECT arrayJoin([0, 10]) AS n ORDER BY n WITH FILL STALENESS 2;
--> 0
--> 1
--> 10
--> 11

-- INTERPOLATE computes a column of a filled row from the row before, or repeats it.
SELECT step, level FROM readings WHERE probe = 'a' ORDER BY step WITH FILL INTERPOLATE (level);
--> 1	10
--> 2	10
--> 3	10
--> 4	40
SELECT step, level FROM readings WHERE probe = 'a' ORDER BY step WITH FILL INTERPOLATE (level AS level + 10);
--> 1	10
--> 2	20
--> 3	30
--> 4	40
SELECT step, probe, level FROM readings WHERE step < 4 ORDER BY step WITH FILL INTERPOLATE;
--> 1	a	10
--> 2	a	10
--> 3	b	7
SELECT step, level * 2 AS double FROM readings WHERE step < 4 ORDER BY step WITH FILL INTERPOLATE (double AS double + 1);
--> 1	20
--> 2	21
--> 3	14
SELECT step, level FROM readings WHERE step = 1 ORDER BY step WITH FILL FROM 0 INTERPOLATE (level AS 99);
--> 0	99
--> 1	10

-- What cannot be filled is refused.
SELECT probe FROM readings ORDER BY probe WITH FILL;
--! INVALID_WITH_FILL_EXPRESSION
SELECT step FROM readings ORDER BY step WITH FILL STEP 0;
--! INVALID_WITH_FILL_EXPRESSION
SELECT step FROM readings ORDER BY step WITH FILL STEP -1;
--! INVALID_WITH_FILL_EXPRESSION
SELECT step FROM readings ORDER BY step WITH FILL FROM 5 TO 1;
--! INVALID_WITH_FILL_EXPRESSION
SELECT step FROM readings ORDER BY step WITH FILL TO level;
--! BAD_ARGUMENTS at `level`
SELECT step FROM readings ORDER BY step WITH FILL INTERPOLATE (step AS 1);
--! INVALID_WITH_FILL_EXPRESSION at `step`
SELECT step, level FROM readings ORDER BY step INTERPOLATE (level);
--! SYNTAX_ERROR at `SELECT step, level FROM readings ORDER BY step INTERPOLATE (…`

-- Unlike ClickHouse, which refuses it, a decimal may be filled in steps of a float.
SELECT toDecimal32(arrayJoin([0, 1]), 1) AS n ORDER BY n WITH FILL STEP 0.5;
--> 0
--> 0.5
--> 1
