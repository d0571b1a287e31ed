-- The parts of a date, on a leap day and at the turn of a year.
SELECT toYear(d), toQuarter(d), toMonth(d), toDayOfMonth(d), toDayOfYear(d), toDayOfWeek(d) FROM (SELECT toDate(arrayJoin(['2028-02-29', '2032-12-31'])) AS d);
--> 2028	1	2	29	60	2
--> 2032	4	12	31	366	5
SELECT toYYYYMM(d), toYYYYMMDD(d), toYYYYMMDDhhmmss(d), monthName(d) FROM (SELECT toDateTime('2031-05-06 07:08:09') AS d);
--> 203105	20310506	20310506070809	May
SELECT toHour(t), toMinute(t), toSecond(t), toMillisecond(t) FROM (SELECT toDateTime64('2031-05-06 07:08:09.0456', 4) AS t);
--> 7	8	9	45
SELECT toYear(d), toDayOfWeek(d), toDayOfYear(d) FROM (SELECT toDate32(arrayJoin(['1900-03-01', '1969-12-31', '2100-03-01'])) AS d);
--> 1900	4	60
--> 1969	3	365
--> 2100	1	60
SELECT toDayOfWeek(toDate('2031-05-04'), 0), toDayOfWeek(toDate('2031-05-04'), 1), toDayOfWeek(toDate('2031-05-04'), 2), toDayOfWeek(toDate('2031-05-04'), 3);
--> 7	6	0	1
SELECT EXTRACT(YEAR FROM toDate('2031-05-06')), dateName('weekday', toDate('2031-05-06')), dateName('quarter', toDate('2031-05-06'));
--> 2031	Tuesday	2
SELECT toHour(toDateTime64('1969-12-31 23:59:59.5', 1)), toSecond(toDateTime64('1969-12-31 23:59:59.5', 1));
--> 23	59

-- The first days of a year may belong to the last week of the year before.
SELECT toISOYear(d), toISOWeek(d), toStartOfISOYear(d) FROM (SELECT toDate(arrayJoin(['2027-01-03', '2027-01-04', '2029-12-31'])) AS d);
--> 2026	53	2025-12-29
--> 2027	1	2027-01-04
--> 2030	1	2029-12-31
SELECT toWeek(d, 0), toWeek(d, 1), toWeek(d, 2), toWeek(d, 3), toWeek(d, 8), toWeek(d, 9) FROM (SELECT toDate('2027-01-02') AS d);
--> 0	0	52	53	1	1
SELECT toYearWeek(toDate('2027-01-02')), toYearWeek(toDate('2027-01-02'), 3), toYearWeek(toDate('2027-01-02'), 9);
--> 202652	202653	202701

-- The start and end of a period.
SELECT toStartOfYear(d), toStartOfQuarter(d), toStartOfMonth(d), toMonday(d), toStartOfWeek(d), toStartOfWeek(d, 1) FROM (SELECT toDate('2031-08-17') AS d);
--> 2031-01-01	2031-07-01	2031-08-01	2031-08-11	2031-08-17	2031-08-11
SELECT toLastDayOfMonth(toDate(arrayJoin(['2028-02-01', '2100-02-01', '2031-12-31'])));
--> 2028-02-29
--> 2100-02-28
--> 2031-12-31
SELECT toLastDayOfWeek(toDate('2031-08-17')), toLastDayOfWeek(toDate('2031-08-17'), 1);
--> 2031-08-23	2031-08-17
SELECT toStartOfDay(t), toStartOfHour(t), toStartOfFifteenMinutes(t), toStartOfMinute(t), timeSlot(t) FROM (SELECT toDateTime('2031-05-06 07:44:59') AS t);
--> 2031-05-06 00:00:00	2031-05-06 07:00:00	2031-05-06 07:30:00	2031-05-06 07:44:00	2031-05-06 07:30:00
SELECT toStartOfSecond(t), toStartOfMillisecond(t) FROM (SELECT toDateTime64('2031-05-06 07:08:09.987654', 6) AS t);
--> 2031-05-06 07:08:09.000000	2031-05-06 07:08:09.987000
SELECT dateTrunc('quarter', t) AS q, toTypeName(q), dateTrunc('day', t) AS d, toTypeName(d) FROM (SELECT toDateTime('2031-05-06 07:08:09') AS t);
--> 2031-04-01	Date	2031-05-06 00:00:00	DateTime
SELECT toStartOfInterval(t, INTERVAL 7 MINUTE), toStartOfInterval(t, INTERVAL 5 HOUR), toStartOfInterval(t, INTERVAL 3 DAY) FROM (SELECT toDateTime('2031-05-06 07:08:09') AS t);
--> 2031-05-06 07:03:00	2031-05-06 05:00:00	2031-05-05 00:00:00
SELECT toStartOfInterval(d, INTERVAL 2 WEEK), toStartOfInterval(d, INTERVAL 5 MONTH), toStartOfInterval(d, INTERVAL 10 YEAR) FROM (SELECT toDate('2031-05-06') AS d);
--> 2031-05-05	2031-04-01	2030-01-01
SELECT toStartOfInterval(toDateTime('2031-05-06 07:08:09', 'UTC'), INTERVAL 10 MINUTE, toDateTime('2031-05-06 06:03:00')) AS r, toTypeName(r);
--> 2031-05-06 07:03:00	DateTime(\'UTC\')
SELECT toStartOfInterval(toDateTime('2031-05-06 07:08:09'), INTERVAL 0 MINUTE);
--! ARGUMENT_OUT_OF_BOUND at `toStartOfInterval(toDateTime('2031-05-06 07:08:09'), INTERVA…`
SELECT timeSlots(toDateTime('2031-05-06 07:08:09'), toUInt32(1400), 600);
--> ['2031-05-06 07:00:00','2031-05-06 07:10:00','2031-05-06 07:20:00','2031-05-06 07:30:00']
SELECT tumble(toDateTime('2031-05-06 07:08:09'), INTERVAL 15 MINUTE);
--> ('2031-05-06 07:00:00','2031-05-06 07:15:00')

-- A day that the new month lacks becomes its last.
SELECT addMonths(toDate('2028-01-31'), number) FROM numbers(1, 3);
--> 2028-02-29
--> 2028-03-31
--> 2028-04-30
SELECT addYears(toDate('2028-02-29'), 1), addYears(toDate('2028-02-29'), 4), subtractQuarters(toDate('2031-05-31'), 1);
--> 2029-02-28	2032-02-29	2031-02-28
SELECT toDate('2031-01-31') + INTERVAL 1 MONTH + INTERVAL 1 MONTH, toDate('2031-01-31') + INTERVAL 2 MONTH;
--> 2031-03-28	2031-03-31
SELECT toDate('2031-01-30') + (INTERVAL 1 DAY, INTERVAL 1 MONTH), toDate('2031-01-30') + INTERVAL '1 MONTH 1 DAY';
--> 2031-02-28	2031-03-01

-- A number moves a date by days and a time by seconds, and a finer unit makes a finer type.
SELECT toDate('2031-12-31') + 1, 1 + toDate('2031-12-31'), toDateTime('2031-12-31 23:59:59') + 1, toDate32('1970-01-01') - 1;
--> 2032-01-01	2032-01-01	2032-01-01 00:00:00	1969-12-31
SELECT addHours(toDate('2031-05-06'), 25) AS r, toTypeName(r);
--> 2031-05-07 01:00:00	DateTime
SELECT addMilliseconds(toDateTime('2031-05-06 07:08:09'), -1) AS r, toTypeName(r);
--> 2031-05-06 07:08:08.999	DateTime64(3)
SELECT addDays('2031-05-06', 1), DATE_ADD(WEEK, 2, toDate('2031-05-06')), DATE_SUB(toDate('2031-05-06'), INTERVAL 6 DAY);
--> 2031-05-07 00:00:00.000	2031-05-20	2031-04-30
SELECT addMilliseconds(toDate('2031-05-06'), 1);
--! ILLEGAL_TYPE_OF_ARGUMENT at `addMilliseconds(toDate('2031-05-06'), 1)`
SELECT toTime64('01:00:00', 2) + 1.9, toTime('01:00:00') - 3601;
--> 01:00:01.00	-00:00:01

-- dateDiff counts the boundaries that are crossed, and age the whole units.
SELECT dateDiff('year', a, b), age('year', a, b), dateDiff('day', a, b), age('day', a, b), age('hour', a, b) FROM (SELECT toDateTime('2030-12-31 23:00:00') AS a, toDateTime('2031-01-01 01:00:00') AS b);
--> 1	0	1	0	2
SELECT dateDiff('week', toDate('2031-05-04'), toDate('2031-05-05')), age('week', toDate('2031-05-04'), toDate('2031-05-10'));
--> 1	0
SELECT age('month', toDate('2031-03-31'), toDate('2031-01-31')), age('month', toDate('2031-03-30'), toDate('2031-01-31'));
--> -2	-1
SELECT dateDiff('millisecond', toDateTime64('2031-05-06 00:00:00.0009', 4), toDateTime64('2031-05-06 00:00:00.0011', 4));
--> 1
SELECT toDate('2031-03-01') - toDate('2028-03-01'), toDateTime('2031-05-06 00:00:00') - toDateTime('2031-05-07 00:00:00');
--> 1095	-86400
SELECT toDateTime64('2031-05-06 00:00:01.5', 1) - toDateTime64('2031-05-06 00:00:00.25', 2) AS r, toTypeName(r);
--> 1.25	Decimal(18, 2)
SELECT dateDiff('fortnight', toDate('2031-05-06'), toDate('2031-05-06'));
--! BAD_ARGUMENTS at `dateDiff('fortnight', toDate('2031-05-06'), toDate('2031-05-…`

-- Unlike ClickHouse, which rounds towards 1970, weeks before it also begin on Monday.
SELECT dateDiff('week', toDate32('1969-12-21'), toDate32('1969-12-22'));
--> 1

-- Dates from numbers, and back.
SELECT makeDate(2031, 2, 30), makeDate(2031, 13, 1), makeDate(2028, 366), makeDate32(1950, 1, 1);
--> 2031-03-02	1970-01-01	2028-12-31	1950-01-01
SELECT makeDateTime(2031, 5, 6, 7, 8, 9, 'Asia/Tokyo'), makeDateTime64(2031, 5, 6, 7, 8, 9, 45, 4);
--> 2031-05-06 07:08:09	2031-05-06 07:08:09.0045
SELECT YYYYMMDDToDate(20310506), YYYYMMDDhhmmssToDateTime(20310506070809);
--> 2031-05-06	2031-05-06 07:08:09
SELECT changeYear(toDate('2031-05-06'), 2000), changeDay(toDate('2031-05-06'), 31), changeHour(toDateTime('2031-05-06 07:08:09'), 0);
--> 2000-05-06	2031-05-31	2031-05-06 00:08:09
SELECT toUnixTimestamp('2031-05-06 07:08:09', 'Asia/Tokyo'), fromUnixTimestamp(1935817689), toUnixTimestamp64Milli(toDateTime64('1969-12-31 23:59:59.5', 1));
--> 1935785289	2031-05-06 07:08:09	-500
SELECT fromUnixTimestamp64Milli(-1), fromUnixTimestamp64Nano(1935817689000000001), fromUnixTimestamp64Second(999999999999);
--> 1969-12-31 23:59:59.999	2031-05-06 07:08:09.000000001	9999-12-31 23:59:59
SELECT fromUnixTimestamp(toInt64(5000000000), '%F'), fromUnixTimestampInJodaSyntax(toInt64(5000000000), 'yyyy-MM-dd');
--> 2128-06-11	2128-06-11
SELECT toModifiedJulianDay('2031-05-06'), fromModifiedJulianDay(0), toModifiedJulianDayOrNull('2031/05/06'), toDaysSinceYearZero(toDate('2031-05-06'));
--> 62992	1858-11-17	\N	741933
SELECT toRelativeDayNum(t), toRelativeMonthNum(t), toRelativeHourNum(t), toRelativeWeekNum(t) FROM (SELECT toDateTime('2031-05-06 07:08:09') AS t);
--> 22405	24377	537727	3201

-- Formats in the manner of MySQL, where %M is the month's name and %i the minute.
SELECT formatDateTime(toDateTime('2031-05-06 07:08:09'), '%Y-%m-%d %H:%i:%S|%M %b %W %a|%e|%j|%y|%%');
--> 2031-05-06 07:08:09|May May Tuesday Tue|6|126|31|%
SELECT formatDateTime(toDateTime(arrayJoin(['2031-05-06 00:05:00', '2031-05-06 12:05:00'])), '%I %l %p %r %k');
--> 12 12 AM 12:05 AM 00
--> 12 12 PM 12:05 PM 12
SELECT formatDateTime(toDateTime64('2031-05-06 07:08:09.12', 2, 'America/St_Johns'), '%F %T.%f %z'), formatDateTime(toDate('2027-01-03'), '%G-%V-%u %D %Q');
--> 2031-05-06 07:08:09.120000 -0230	2026-53-7 01/03/27 1
SELECT formatDateTimeInJodaSyntax(toDateTime64('2031-05-06 17:08:09.12', 3), 'EEE, d MMM yy hh:mm:ss.SSS a \'o\'\'clock\'');
--> Tue, 6 May 31 05:08:09.120 PM o\'clock
SELECT formatDateTime(toDate('2031-05-06'), '%');
--! BAD_ARGUMENTS at `formatDateTime(toDate('2031-05-06'), '%')`

-- Reading by a format is strict.
SELECT parseDateTime('06/05/2031 07:08', '%d/%m/%Y %H:%i'), parseDateTime('2031-05-06 07:08:09 +0200', '%F %T %z');
--> 2031-05-06 07:08:00	2031-05-06 05:08:09
SELECT parseDateTimeOrNull('2031-02-30', '%F'), parseDateTimeOrZero('soon', '%F'), parseDateTimeOrNull('2031-05-06 x', '%F');
--> \N	1970-01-01 00:00:00	\N
SELECT parseDateTimeInJodaSyntax('6 May 2031 5:08 PM', 'd MMM yyyy h:mm a'), parseDateTime64('2031-05-06 07:08:09.123456', '%F %T.%f');
--> 2031-05-06 17:08:00	2031-05-06 07:08:09.123456
SELECT parseDateTime('2031-13-01', '%F');
--! CANNOT_PARSE_DATETIME at `parseDateTime('2031-13-01', '%F')`

-- The best effort reads the day first, unless it is the American one.
SELECT parseDateTimeBestEffort('06/05/2031'), parseDateTimeBestEffortUS('06/05/2031'), parseDateTimeBestEffortUS('13/05/2031');
--> 2031-05-06 00:00:00	2031-06-05 00:00:00	2031-05-13 00:00:00
SELECT parseDateTimeBestEffort(arrayJoin(['Tue, 06 May 2031 07:08:09 GMT', '2031-05-06T07:08:09+02:00', '20310506070809', '1935817689', 'May 6 2031 7:08 pm']));
--> 2031-05-06 07:08:09
--> 2031-05-06 05:08:09
--> 2031-05-06 07:08:09
--> 2031-05-06 07:08:09
--> 2031-05-06 19:08:00
SELECT parseDateTime64BestEffort('2031-05-06T07:08:09.123456Z', 4, 'Asia/Tokyo'), parseDateTimeBestEffortOrNull('soon'), parseDateTimeBestEffortOrZero('');
--> 2031-05-06 16:08:09.1234	\N	1970-01-01 00:00:00
SELECT parseDateTimeBestEffort('06.04.2031 07:08:09 May'), JSONExtract('"6 May 2031 07:08:09"', 'DateTime');
--> 2031-05-06 07:08:09	2031-05-06 07:08:09

-- The usual layout of `parseDateTime64` has a fraction.
SELECT parseDateTime64('2024-03-09 13:47:05.25'), parseDateTime('  9.03.2024', '%e.%m.%Y');
--> 2024-03-09 13:47:05.250000	2024-03-09 00:00:00

SELECT toDate32(99999999999999) SETTINGS date_time_overflow_behavior = 'throw';
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE at `toDate32(99999999999999)`
SELECT toUnixTimestamp(toDate32('1970-01-02'), 'UTC');
--> 86400
-- Unlike ClickHouse, where it wraps around to a day in 2086.
SELECT toUnixTimestamp(toDate32('1950-01-01'));
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE at `toUnixTimestamp(toDate32('1950-01-01'))`
SELECT toUnixTimestamp(toDate('2106-02-07'), 'UTC'), toUnixTimestamp(toNullable(toDate(1)), 'Asia/Tokyo');
--> 4294944000	86400
SELECT toUnixTimestamp(toDate('2106-02-08'));
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE at `toUnixTimestamp(toDate('2106-02-08'))`
SELECT toUnixTimestamp(toDate(0)), toUInt32(toDateTime(toDate(0))), toDate(0) + INTERVAL 12 HOUR SETTINGS session_timezone = 'Europe/Berlin';
--> 0	0	1970-01-01 12:00:00
SELECT date_part('epoch', toDate('2140-01-01'));
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE at `date_part('epoch', toDate('2140-01-01'))`
