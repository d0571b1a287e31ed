-- In Chicago the clocks skip 02:00 to 03:00 on 2025-03-09, and show 01:00 to 02:00 twice on 2025-11-02.
SELECT toDateTime(1741507199 + number, 'America/Chicago') AS t, timezoneOffset(t) FROM numbers(2);
--> 2025-03-09 01:59:59	-21600
--> 2025-03-09 03:00:00	-18000
SELECT toDateTime(1762066799 + number, 'America/Chicago') AS t, timezoneOffset(t) FROM numbers(2);
--> 2025-11-02 01:59:59	-18000
--> 2025-11-02 01:00:00	-21600

-- A reading that is shown twice means the first.
SELECT toUnixTimestamp(toDateTime('2025-11-02 01:30:00', 'America/Chicago'));
--> 1762065000
SELECT toDateTime('2025-03-09 02:30:00', 'America/Chicago');
--> 2025-03-09 01:30:00

-- Hours are elapsed time, and days go by the clock on the wall.
SELECT toDateTime('2025-03-08 12:00:00', 'America/Chicago') AS t, addHours(t, 24), addDays(t, 1), t + 86400;
--> 2025-03-08 12:00:00	2025-03-09 13:00:00	2025-03-09 12:00:00	2025-03-09 13:00:00
SELECT toDateTime('2025-11-01 12:00:00', 'America/Chicago') AS t, addHours(t, 24), addDays(t, 1), addWeeks(t, 1);
--> 2025-11-01 12:00:00	2025-11-02 11:00:00	2025-11-02 12:00:00	2025-11-08 12:00:00
SELECT addDays(toDateTime('2025-03-08 02:30:00', 'America/Chicago'), 1), addMonths(toDateTime('2025-02-09 02:30:00', 'America/Chicago'), 1);
--> 2025-03-09 01:30:00	2025-03-09 01:30:00
SELECT toUnixTimestamp(subtractDays(toDateTime('2025-11-03 01:30:00', 'America/Chicago'), 1));
--> 1762065000

-- Moving by nothing leaves a time as it is, even in the second of the two hours.
SELECT toDateTime(1762068600, 'America/Chicago') AS t, addMonths(t, 0) = t, addYears(t, 0) = t, addDays(t, 0) = t, t - INTERVAL 0 WEEK = t;
--> 2025-11-02 01:30:00	1	1	1	1
SELECT toUnixTimestamp(addQuarters(toDateTime(1762068600, 'America/Chicago'), number)) FROM numbers(2);
--> 1762068600
--> 1770017400
SELECT toUnixTimestamp64Milli(addDays(toDateTime64(1762068600.5, 3, 'America/Chicago'), number)) FROM numbers(2);
--> 1762068600500
--> 1762155000500

-- The two hours have different starts, and their day has 25.
SELECT toUnixTimestamp(toStartOfHour(toDateTime(1762065000 + 3600 * number, 'America/Chicago'))) FROM numbers(2);
--> 1762063200
--> 1762066800
SELECT toUnixTimestamp(toStartOfFifteenMinutes(toDateTime(1762065100 + 3600 * number, 'America/Chicago'))) FROM numbers(2);
--> 1762065000
--> 1762068600
SELECT toDateTime('2025-11-02 00:00:00', 'America/Chicago') AS a, toDateTime('2025-11-03 00:00:00', 'America/Chicago') AS b, dateDiff('hour', a, b), dateDiff('day', a, b), b - a;
--> 2025-11-02 00:00:00	2025-11-03 00:00:00	25	1	90000
SELECT toDateTime('2025-03-09 00:00:00', 'America/Chicago') AS a, toDateTime('2025-03-10 00:00:00', 'America/Chicago') AS b, age('hour', a, b), age('day', a, b);
--> 2025-03-09 00:00:00	2025-03-10 00:00:00	23	1

-- Where the clocks skip midnight, the day begins at one.
SELECT toStartOfDay(toDateTime('2025-09-07 12:00:00', 'America/Santiago')), toDateTime(toDate('2025-09-07'), 'America/Santiago');
--> 2025-09-07 01:00:00	2025-09-07 01:00:00

-- A zone changes how a time reads, and not which it is.
SELECT toDateTime('2025-06-30 23:30:00', 'UTC') AS t, toTimezone(t, 'Asia/Kathmandu') AS k, t = k, toDate(k), toDate(t, 'Pacific/Honolulu');
--> 2025-06-30 23:30:00	2025-07-01 05:15:00	1	2025-07-01	2025-06-30
SELECT toString(toDateTime(0, 'UTC'), arrayJoin(['Asia/Tokyo', 'America/Lima']));
--> 1970-01-01 09:00:00
--> 1969-12-31 19:00:00
SELECT toStartOfMonth(t), toStartOfMonth(t, 'Asia/Tokyo'), toYYYYMMDD(t, 'Asia/Tokyo') FROM (SELECT toDateTime('2025-06-30 23:30:00', 'UTC') AS t);
--> 2025-06-01	2025-07-01	20250701
SELECT timezoneOf(toDateTime(0, 'Asia/Tokyo')), timezoneOf(CAST(NULL AS Nullable(DateTime('Asia/Tokyo'))));
--> Asia/Tokyo	Asia/Tokyo
SELECT toUTCTimestamp(toDateTime('2025-07-01 12:00:00'), 'America/Chicago'), fromUTCTimestamp(toDateTime('2025-01-01 12:00:00'), 'America/Chicago');
--> 2025-07-01 17:00:00	2025-01-01 06:00:00
SELECT fromUTCTimestamp(toDateTime(60), 'America/Chicago');
--> 1970-01-01 00:00:00
SELECT toDateTime(0, 'Mars/Olympus');
--! BAD_ARGUMENTS at `toDateTime(0, 'Mars/Olympus')`

-- Hours and minutes begin on the zone's own clock, whatever its offset.
SELECT toStartOfHour(toDateTime('2025-06-01 10:20:00', 'Asia/Kathmandu')), toStartOfDay(toDateTime('2025-06-01 00:10:00', 'Asia/Kathmandu'));
--> 2025-06-01 10:00:00	2025-06-01 00:00:00
SELECT toStartOfTenMinutes(toDateTime('1971-03-04 05:26:07', 'Africa/Monrovia')), toStartOfMinute(toDateTime('1971-03-04 05:26:07', 'Africa/Monrovia'));
--> 1971-03-04 05:20:00	1971-03-04 05:26:00
SELECT toRelativeHourNum(toDateTime('2025-06-01 09:59:59', 'Asia/Kolkata') + number) FROM numbers(2);
--> 485782
--> 485783

-- Unlike ClickHouse, which counts these days in UTC.
SELECT toDaysSinceYearZero(toDateTime('2025-06-01 01:00:00', 'Asia/Tokyo')) = toDaysSinceYearZero(toDate('2025-06-01'));
--> 1

-- Unlike ClickHouse, hours begin on the clock also after it has moved by half of one, as on Lord Howe Island.
SELECT toStartOfHour(toDateTime('2025-10-05 02:45:00', 'Australia/Lord_Howe')), toStartOfHour(toDateTime('2025-10-05 03:45:00', 'Australia/Lord_Howe'));
--> 2025-10-05 02:30:00	2025-10-05 03:00:00

-- In a zone that is not whole hours off UTC, seconds are counted from midnight.
SELECT toStartOfInterval(toDateTime('2025-06-01 00:00:10', 'Asia/Kolkata'), INTERVAL 7 SECOND);
--> 2025-06-01 00:00:07

-- No clock shows a time after the year 9999.
SELECT fromUnixTimestamp64Second(999999999999, 'Asia/Tokyo');
--> 9999-12-31 23:59:59
