-- An earlier version brings back its defaults, and an empty one today's.
SELECT least(1, NULL), locate('abc', 'c'), toTypeName(arrayCount([1])) SETTINGS compatibility = '24.1';
--> \N	3	UInt32
SET compatibility = '24.8.3.59';
SELECT least(1, NULL), locate('c', 'abc'), toTypeName(toStartOfInterval(now('UTC'), INTERVAL 1 MONTH));
--> \N	3	Date
SELECT toUInt64(1) AS n FORMAT JSONEachRow;
--> {"n":"1"}
SET compatibility = '';
SELECT least(1, NULL);
--> 1

-- A value that the user has chosen stays, whichever comes first.
SELECT least(1, NULL) SETTINGS least_greatest_legacy_null_behavior = 0, compatibility = '24.8';
--> 1
SELECT least(1, NULL) SETTINGS compatibility = '24.8', least_greatest_legacy_null_behavior = 0;
--> 1

-- Unlike ClickHouse, which has all its earlier rules: only what would follow a missing one is refused.
SET compatibility = '23.8';
SELECT parseDateTimeOrNull('2024 3', '%Y %c');
--! NOT_IMPLEMENTED at `parseDateTimeOrNull('2024 3', '%Y %c')`
SELECT parseDateTimeOrNull('2024 3', '%Y %c') SETTINGS parsedatetime_parse_without_leading_zeros = 1;
--> 2024-03-01 00:00:00
SET compatibility = '21.8';
--! BAD_ARGUMENTS at `compatibility`
SET compatibility = 'old';
--! BAD_ARGUMENTS at `compatibility`
