-- The loops for a constant argument agree with those for one that varies.
CREATE TABLE samples ENGINE = Memory AS
SELECT if(number % 2, intHash64(number), number * 5) AS unsigned, toInt64(unsigned) * if(number % 3, 1, -1) AS signed,
    toDateTime(intHash32(number), 'UTC') AS moment
FROM numbers(3000);
SELECT countIf(round(signed, -1) != round(signed, materialize(-1))),
    countIf(roundBankers(toInt16(signed), -2) != roundBankers(toInt16(signed), materialize(-2))),
    countIf(floor(toInt32(signed), -3) != floor(toInt32(signed), materialize(-3))),
    countIf(ceil(toUInt8(unsigned), -2) != ceil(toUInt8(unsigned), materialize(-2))),
    countIf(ceil(unsigned, -19) != ceil(unsigned, materialize(-19))),
    countIf(trunc(toDecimal64(toInt32(signed), 4) / 7, 2) != trunc(toDecimal64(toInt32(signed), 4) / 7, materialize(2)))
FROM samples FORMAT CSV;
--> 0,0,0,0,0,0
SELECT countIf(addHours(moment, -5) != addHours(moment, materialize(-5))),
    countIf(addWeeks(toDate(moment), 900) != addWeeks(toDate(moment), materialize(900))),
    countIf(subtractDays(toDateTime64(moment, 3), 2) != subtractDays(toDateTime64(moment, 3), materialize(2))),
    countIf(toStartOfInterval(moment, INTERVAL 7 MINUTE) != toStartOfInterval(toDateTime64(moment, 0), INTERVAL 7 MINUTE)),
    countIf(toStartOfInterval(moment, INTERVAL 6 HOUR) != toStartOfInterval(toDateTime64(moment, 0), INTERVAL 6 HOUR)),
    countIf(formatDateTime(moment, '%a %b %F %r', 'Asia/Tokyo') != formatDateTime(moment, '%a %b %F %r', materialize('Asia/Tokyo'))),
    countIf(trimBoth(toString(signed), '-019') != trimBoth(toString(signed), materialize('-019')))
FROM samples FORMAT CSV;
--> 0,0,0,0,0,0,0

-- Text comes back as the value that it was made of.
SELECT countIf(toIPv4(toString(toIPv4(toUInt32(unsigned)))) != toIPv4(toUInt32(unsigned))),
    countIf(toUUID(toString(reinterpretAsUUID(sipHash128(signed)))) != reinterpretAsUUID(sipHash128(signed))),
    countIf(reinterpretAsUInt64(reverse(unhex(hex(unsigned)))) != unsigned),
    countIf(base64Decode(base64Encode(toString(signed))) != toString(signed))
FROM samples FORMAT CSV;
--> 0,0,0,0
SELECT toDecimalString(-0.001, 2), toDecimalString(0.125, 2), toDecimalString(1.005, 2), toDecimalString(9.996, 2), toDecimalString(7, 1)
FORMAT CSV;
--> "-0.00","0.13","1.00","10.00","7.0"
SELECT substringUTF8(repeat('né€', 9), 17, 5), leftPadUTF8('é', 6, 'a·'), rightPad('x', 6, 'ab') FORMAT CSV;
--> "é€né€","a·a·aé","xababa"

-- An integer fits another type just within its range.
SELECT countIf(isNull(accurateCastOrNull(toInt32(signed), 'UInt16')) != (toInt32(signed) NOT BETWEEN 0 AND 65535)),
    countIf(isNull(accurateCastOrNull(unsigned, 'Int64')) != (toInt64(unsigned) < 0)),
    countIf(isNull(accurateCastOrNull(signed, 'Decimal32(6)')) != (abs(signed) > 2147))
FROM samples FORMAT CSV;
--> 0,0,0

-- Rows that repeat count once in each group, and each key is summed in its own group.
SELECT number % 3 AS k, sum(DISTINCT number % 1000), length(groupUniqArray(toString(number % 600))),
    sumMap([number % 2, 7], [1, 2]), sumForEach(range(number % 4))
FROM numbers(12000) GROUP BY k ORDER BY k LIMIT 1;
--> 0	499500	200	([0,1,7],[2000,2000,8000])	[0,2000,2000]
SELECT entropy(number % 4), topK(2)(least(number % 10, 6)), round(cramersV(number % 2, number % 4), 3) FROM numbers(4000) FORMAT TSV;
--> 2	[6,0]	1

-- Numbers of 256 bits keep their values around the edges of their short forms.
SELECT countIf(toString(toInt256(edge) * 1 + toInt256(0)) != toString(edge))
FROM (SELECT toInt128(bitShiftLeft(toInt128(1), number % 66) + intDiv(number, 132) - 1) * if(number % 132 < 66, 1, -1) AS edge FROM numbers(396))
SETTINGS max_block_size = 1;
--> 0
SELECT geohashEncode(-180, -90), geohashEncode(180, 90), geohashEncode(0, 0, 3), geohashEncode(-1e-20, -1e-20, 3) FORMAT CSV;
--> "000000000000","zzzzzzzzzzzz","s00","7zz"

-- Numbers of every length are written.
SELECT sum(cityHash64(toString(x), toString(-x), toString(toInt64(x)), toString(toDecimal64(x % 100000000000,
    3) / 7), toString(x % 1000000 / 64), toString(toInt8(x))))
FROM (SELECT bitShiftRight(intHash64(number), number % 64) x FROM numbers(9000));
--> 3675518296056801548

-- Bytes are spelled and read back.
SELECT sum(cityHash64(hex(x), bin(toUInt16(x)), hex(toString(x)), unhex(toString(x)), hex(x / 3),
    unhex(lower(hex(x))), hex(reinterpretAsUUID(toString(x))), hex(toIPv6(toIPv4(toUInt32(x))))))
FROM (SELECT bitShiftRight(intHash64(number), number % 64) x FROM numbers(9000));
--> 4520253298719435129

-- Integers that floats can hold are divided exactly,
SELECT sum(cityHash64(intDivOrZero(x, y), moduloOrZero(x, y), intDivOrZero(toInt32(x), toInt32(y)),
    moduloOrZero(toUInt32(x), toUInt32(y))))
FROM (SELECT bitShiftRight(intHash64(number), 13 + number % 50) x, bitShiftRight(intHash64(number + 9),
    13 + number % 53) y FROM numbers(20000));
--> 18398972780166785108
-- also just below and at a multiple.
SELECT sum(cityHash64(intDiv(x * y + y - 1, y), (x * y + y - 1) % y, intDiv(x * y, y)))
FROM (SELECT bitShiftRight(intHash64(number), 15 + number % 49) x, toUInt64(1 + bitShiftRight(intHash64(number + 9),
    toUInt8(63 - number % 49))) y FROM numbers(20000));
--> 8070558476523264386

-- Each field of a time is right in zones that change,
SELECT sum(cityHash64(formatDateTime(t, '%F %T %a %b %I %p %j %V %G %y %C %e %l %u %w %Q', 'Europe/Berlin'),
    formatDateTime(t, '%F %T %a %b %I %p', 'America/St_Johns'), toDayOfYear(t, 'America/New_York'), toMonday(t,
    'Pacific/Apia'), t + number, addHours(t, -toInt64(number % 50)), addDays(toDate(t), number % 9)))
FROM (SELECT number, toDateTime(1000000 + intHash32(number) % 1000000000) t FROM numbers(9000));
--> 10822433457379106611
-- and before 1970.
SELECT sum(cityHash64(formatDateTime(t, '%F %T %f %a %h %z'), formatDateTime(toDate32(t), '%F %j')))
FROM (SELECT toDateTime64(toInt64(intHash32(number)) - 2000000000, 3, 'UTC') t FROM numbers(3000));
--> 8768389462750574829

-- Floats are rounded in each direction.
SELECT sum(cityHash64(round(x, 2), floor(x, 1), ceil(x), trunc(x, 3), round(x, -2), round(toFloat32(x), 1),
    floor(toFloat32(x))))
FROM (SELECT (toInt64(intHash32(number)) - 2000000000) / 8000 x FROM numbers(9000));
--> 12434467642813662071

-- Texts are padded, escaped, looked up and read.
SELECT sum(cityHash64(leftPad(s, number % 20, '*'), rightPad(s, number % 17), encodeXMLComponent(concat(s, '<', s,
    '&', s, s)), transform(number % 10, [2, 4], ['a', 'bb'], 'other'), hasAny([s, toString(number % 9)], ['1',
    '22']), hasAll(['1', '2', '3'], [toString(number % 5), toString(number % 3)]), hasSubstr([number % 3,
    number % 5, 1], [2, 1]), toInt64(s)))
FROM (SELECT number, toString(intHash32(number) * (number % 3000)) s FROM numbers(9000));
--> 10510826385663386895

-- Numbers of 256 bits that are short, and those that are not.
SELECT sum(cityHash64(toString(toInt256(x) * y), toString(toInt256(x) - y), toString(toUInt256(abs(x)) + 1)))
FROM (SELECT bitShiftRight(toInt64(intHash64(number)), number % 64) x, toInt32(intHash32(number)) y
    FROM numbers(9000));
--> 7516820375895294368

-- The searches of an ASOF join have lists of unlike lengths.
SELECT sum(cityHash64(l.t, r.t))
FROM (SELECT number % 50 k, intHash32(number) % 9000 t FROM numbers(5000)) l
    ASOF LEFT JOIN (SELECT intHash32(number) % 60 % (1 + number % 45) k, intHash32(number + 7) % 9000 t
    FROM numbers(9000)) r ON l.k = r.k AND l.t > r.t;
--> 17155525084123938601

-- Most keys are known, and are too many to guess from a small table.
SELECT sum(cityHash64(k, s, c, u, d))
FROM (SELECT intHash64(intHash32(number) % 10000) k, sum(number) s, count() c, uniqUpTo(30)(number % 41) u,
    sum(DISTINCT number % 37) d FROM numbers(120000) GROUP BY k);
--> 6850538120973785131

-- A series has far more keys than its map.
SELECT sum(cityHash64(mapPopulateSeries(map(0, 1, number % 50 + 1, 5))))
FROM numbers(10000);
--> 4675285387169511864

-- A sample that is not full has all values, also after it has been saved and merged. A full one is near.
SELECT quantilesMerge(0, 0.5, 1)(state) FROM (SELECT quantilesState(0, 0.5, 1)(number) AS state FROM numbers(8001) GROUP BY number % 3);
--> [0,4000,8000]
SELECT abs(quantileMerge(state) - 30000) < 1500
FROM (SELECT quantileState(number) AS state FROM numbers(60000) GROUP BY number < 5000);
--> 1
