-- An alias is visible in every clause, and in other aliases.
SELECT number * 2 AS twice, twice + 1 AS odd FROM numbers(4) WHERE odd > 3 ORDER BY twice DESC;
--> 6	7
--> 4	5

-- A LIMIT stops an endless source.
SELECT DISTINCT number % 3 FROM system.numbers LIMIT 3;
--> 0
--> 1
--> 2

-- Rows keep their order on any number of lanes.
SELECT number FROM numbers(1000000) WHERE number % 250000 = 7;
--> 7
--> 250007
--> 500007
--> 750007

SELECT lenght('abc');
--! UNKNOWN_FUNCTION at `lenght`
SELECT numbr FROM numbers(1);
--! UNKNOWN_IDENTIFIER at `numbr`
SELECT count() FROM system.numbers SETTINGS max_rows_to_read = 100000;
--! TOO_MANY_ROWS
