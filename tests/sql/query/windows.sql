CREATE TABLE t (team String, day UInt8, score Int32) ENGINE = Memory;
INSERT INTO t VALUES ('a', 1, 5), ('a', 2, 5), ('a', 4, 1), ('a', 8, 9), ('b', 1, 7);

SELECT team, day, row_number() OVER (PARTITION BY team ORDER BY score, day), rank() OVER w, dense_rank() OVER w
FROM t WINDOW w AS (PARTITION BY team ORDER BY score) ORDER BY team, day;

-- The default frame takes in the peers of a row.
SELECT score, sum(score) OVER (ORDER BY score) FROM t ORDER BY score;

-- ROWS counts rows, and RANGE measures the key.
SELECT day, groupArray(day) OVER (ORDER BY day ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING),
    min(score) OVER (ORDER BY day RANGE BETWEEN 2 PRECEDING AND CURRENT ROW),
    count() OVER (ORDER BY day DESC RANGE BETWEEN 1 FOLLOWING AND 3 FOLLOWING)
FROM t WHERE team = 'a' ORDER BY day;

SELECT day, lag(score) OVER w, lead(score, 2, -1) OVER w, first_value(score) OVER w, nth_value(score, 3) OVER w
FROM t WHERE team = 'a' WINDOW w AS (ORDER BY day) ORDER BY day;
SELECT team, sum(score), sum(sum(score)) OVER () FROM t GROUP BY team ORDER BY team;
SELECT team, day FROM t QUALIFY row_number() OVER (PARTITION BY team ORDER BY score DESC) = 1 ORDER BY team;
SELECT day FROM t WHERE rank() OVER (ORDER BY day) = 1;
SELECT sum(score) OVER (ORDER BY day ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM t;
