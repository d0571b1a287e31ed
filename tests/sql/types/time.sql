SELECT toTime('7:08:09'), toTime('-100:00:01'), toTime('2:03'), toTime(3661), toTime(99999999), toTime64('1:02:03.456', 2), toTimeOrNull('noon');
--> 07:08:09	-100:00:01	00:02:03	01:01:01	999:59:59	01:02:03.45	\N
SELECT toTime(toDateTime('2024-05-06 07:08:09', 'Asia/Tokyo')), toInt32(toTime('1:00:00')), toFloat64(toTime64('0:01.5', 1)), toTime64(-1.5, 1)::Time;
--> 07:08:09	3600	1.5	-00:00:02
WITH toTime('12:00:00') AS noon SELECT noon + 90, noon - INTERVAL 13 HOUR, noon - toTime('11:00:00'), toDate('2024-05-06') + noon, noon > '9:00:00', noon = toTime64('12:00:00', 3), [noon, toTime64(1, 1)];
--> 12:01:30	-01:00:00	3600	2024-05-06 12:00:00	1	1	['12:00:00.0','00:00:01.0']
SELECT toTime64(1, 3) + INTERVAL 5 MICROSECOND;
--> 00:00:01.000005
SELECT toTime(1) + INTERVAL 1 DAY;
--! ILLEGAL_TYPE_OF_ARGUMENT at `toTime(1) + INTERVAL 1 DAY`
SELECT toTime(1) + toTime(1);
--! ILLEGAL_TYPE_OF_ARGUMENT at `toTime(1) + toTime(1)`
CREATE TABLE laps (at Time, took Time64(3)) ORDER BY at;
INSERT INTO laps VALUES ('10:00:00', '1:02.5'), (60, 61.25);
SELECT * FROM laps WHERE at < '9:00:00' FORMAT JSONEachRow;
--> {"at":"00:01:00","took":"00:01:01.250"}
SELECT min(at), max(took) FROM laps FORMAT CSV;
--> "00:01:00","00:01:02.500"
SELECT toDateTime(toTime('12:12:12')), toDate(toTime('36:12:12')), toDateTime64(toTime64('12:12:12.5', 1), 3);
--> 1970-01-01 12:12:12	1970-01-02	1970-01-01 12:12:12.500
SELECT addHours(toTime('10:00:00'), 2), subtractMinutes(toTime64('00:01:00.5', 1), 2), addMilliseconds(toTime64('10:00:00', 1), 1), cityHash64(toTime('10:20:00'));
--> 12:00:00	-00:00:59.5	10:00:00.001	1348005280513221089
SELECT avg(toTime(number)), avg(toTime64(number, 1)) FROM numbers(4);
--> 00:00:02	00:00:01.5
