-- Conversions wrap, cut off or refuse as those of narrow numbers do.
SELECT toUInt256(-1), toInt256(toUInt256(-1)), toInt8(toInt256(300)), toInt256(-7.9), toFloat64(toUInt256(1) * 1000), toBool(toInt256(2));
SELECT toInt256('-57896044618658097711785492504343953926634992332820282019728792003956564819968') AS least, least - 1, -least, abs(least);
SELECT toUInt256OrNull('-1'), toUInt256OrZero('x'), toInt256OrDefault('x', toInt256(4)), accurateCastOrNull(-1, 'UInt256'), accurateCastOrNull(toInt256(256), 'UInt8');
SELECT toDecimal256('-0.000000000000000000000000000000000000000012345', 44), toDecimal256(12.5, 3)::Decimal32(1), toDecimal64(7.25, 2)::Decimal(60, 40);
SELECT toDate(toUInt256(19000)), toInt256(toDate('2000-01-01')), [1, -2]::Array(Int256), toTypeName([toInt128(1), toUInt128(1)]), toTypeName([toUInt256(1), 2]);
SELECT toDecimal256(1e70, 10);
SELECT toDecimal256('1e40', 0)::Decimal128(0);
SELECT accurateCast(-5, 'UInt256');

-- Arithmetic.
WITH toUInt256('340282366920938463463374607431768211456') AS x SELECT x + 1, x - 1, 1 - x, x * 3, x * x, x / 4, intDiv(x, 7), x % 1000, toTypeName((x + 1, x - 1, x % 1000, intDiv(5, x)));
SELECT toInt256(-7) % 3, positiveModulo(toInt256(-7), 3), intDivOrZero(toInt256(7), 0), gcd(toUInt256(84), 36), lcm(toUInt256(4), 6), sqrt(toUInt256(144));
WITH toDecimal256('123456789012345678901234567890.25', 20) AS x SELECT x + 1, x * toDecimal32(0.5, 1), x / 3, -x, x % 100, toTypeName((x + 1, x * toDecimal32(0.5, 1), x * 0.5));
SELECT round(x, 1), roundBankers(x, 1), floor(x), ceil(x), trunc(x, -1) FROM (SELECT arrayJoin(['12.25', '-12.25'])::Decimal256(50) AS x);
SELECT multiplyDecimal(toDecimal128('1e30', 2), toDecimal128('1e30', 2), 0), divideDecimal(toDecimal32(2, 0), toDecimal32(3, 0), 50);
SELECT intDiv(toUInt256(1), 0);

-- Bits and bytes.
SELECT bitShiftLeft(toUInt256(1), 255) AS top, bitShiftRight(top, 254), bitCount(bitNot(top)), bitAnd(top + 5, 6), bitXor(toInt256(-1), 1), bitShiftRight(toInt256(-8), 1);
SELECT hex(toUInt256(4096)), hex(toInt256(-2)), reinterpretAsUInt256(reverse(unhex('0100'))), byteSwap(toUInt256(1)), sipHash64(toInt256(-1)), byteSize(toInt256(1));

-- Comparison is exact across widths and signs.
SELECT toUInt256(-1) > toInt256(-1), toInt256(-1) < 0, 3 = toDecimal256(3, 40), toDecimal256(1.5, 1) > toDecimal32(1.49, 2), toUInt256(9007199254740993) > 9007199254740992.0, toUInt256(12) = '12';
SELECT toUInt256(5) IN (4, 5), toInt256(-1) IN (1.5, 2), (toInt256(1), 2) < (1, 3), greatest(toInt256(-1), 7), has([toUInt256(3)], 3);

-- Tables.
CREATE TABLE balances (amount Int256, fee Nullable(Decimal(50, 10)), owner UInt8) ORDER BY amount SETTINGS index_granularity = 2;
INSERT INTO balances VALUES (-300000000000000000000000000000000000000000, 0.5, 1), (256, NULL, 2), (-1, 1.0000000001, 1), (0, -2, 2), (255, 3, 1), (-256, 1, 2);
SELECT * FROM balances WHERE amount > -257 AND amount != 0 ORDER BY amount DESC;
SELECT owner, sum(amount), sum(fee), avg(fee), min(amount), max(fee), uniqExact(amount) FROM balances GROUP BY owner ORDER BY owner;
SELECT amount FROM balances JOIN (SELECT 255 AS n) AS other ON amount = n;
SELECT * FROM balances ORDER BY amount LIMIT 2 FORMAT JSONEachRow;
SELECT * FROM balances ORDER BY amount LIMIT 2 FORMAT CSV;
SELECT fee FROM balances WHERE amount = 255 SETTINGS output_format_decimal_trailing_zeros = 1;
CREATE TABLE totals (owner UInt8, amount UInt256) ENGINE = SummingMergeTree ORDER BY owner;
INSERT INTO totals VALUES (1, 1), (1, 2), (2, 0);
SELECT * FROM totals FINAL;

-- Formats.
SELECT * FROM format(JSONEachRow, 'a UInt256, b Decimal256(2)', '{"a": "18446744073709551616", "b": 1.25} {"a": 7}');
INSERT INTO FUNCTION file('wide.parquet') SELECT * FROM balances ORDER BY amount;
SELECT fee, toTypeName(fee) FROM file('wide.parquet') WHERE fee > 1;
SELECT amount FROM file('wide.parquet', Parquet, 'amount Int256') WHERE amount < -1;
INSERT INTO FUNCTION file('wide.native') SELECT * FROM balances ORDER BY amount;
SELECT * FROM 'wide.native' LIMIT 3;
SELECT * FROM format(RowBinary, 'a Int256', unhex(repeat('FF', 32)));
SELECT upper(toUInt256(1));
