-- A sum or product is twice as wide as its operands, and a difference is signed.
SELECT toUInt8(200) + toUInt8(100) AS r, toTypeName(r);
--> 300	UInt16
SELECT toUInt16(1) - toUInt16(2) AS r, toTypeName(r);
--> -1	Int32
SELECT toInt32(100000) * toUInt8(200) AS r, toTypeName(r);
--> 20000000	Int64
SELECT toFloat32(1.5) + toUInt8(1) AS r, toTypeName(r);
--> 2.5	Float64
SELECT -toUInt8(200) AS r, toTypeName(r);
--> -200	Int16
SELECT abs(toInt16(-32768)) AS r, toTypeName(r);
--> 32768	UInt16
SELECT true + true AS r, toTypeName(r);
--> 2	UInt16

-- At 64 bits, integers wrap around.
SELECT 18446744073709551615 + number FROM numbers(3);
--> 18446744073709551615
--> 0
--> 1
SELECT toInt64(-9223372036854775808) - number FROM numbers(2);
--> -9223372036854775808
--> 9223372036854775807
SELECT 4294967296 * (4294967296 + number) FROM numbers(2);
--> 0
--> 4294967296
SELECT -toInt64(-9223372036854775808), -toInt8(-128);
--> -9223372036854775808	-128
SELECT toInt128('170141183460469231731687303715884105727') + 1;
--> -170141183460469231731687303715884105728

-- `/` gives a float, and so has an answer for zero.
SELECT 1 / 4, 1 / 0, -1 / 0, 0 / 0, 1 / -0.;
--> 0.25	inf	-inf	nan	-inf
SELECT divideOrNull(3, number) FROM numbers(3);
--> \N
--> 3
--> 1.5

-- A whole quotient is cut towards zero, and a remainder has the sign of the dividend.
SELECT intDiv(number - 3, 2), (number - 3) % 2 FROM numbers(6);
--> -1	-1
--> -1	0
--> 0	-1
--> 0	0
--> 0	1
--> 1	0
SELECT intDiv(7, -2), 7 % -2, intDiv(-7, -2), -7 % -2;
--> -3	1	3	-1
SELECT intDiv(7.9, 2), intDiv(-7.9, 0.5), 17 DIV 5, 17 MOD 5;
--> 3	-15	3	2
SELECT positiveModulo(number - 2, 3) FROM numbers(4);
--> 1
--> 2
--> 0
--> 1
SELECT toTypeName(toUInt64(5) % toUInt8(3)), toTypeName(toInt64(5) % toUInt8(3)), toTypeName(intDiv(toUInt32(5), toInt8(1)));
--> UInt8	Int16	Int32
SELECT intDiv(18446744073709551615 - number, 7), (18446744073709551615 - number) % 1000003 FROM numbers(2);
--> 0	-1
--> 0	-2

-- Whole division by zero fails, but in the forms that say what to give.
SELECT intDiv(1, number) FROM numbers(1);
--! ILLEGAL_DIVISION at `intDiv(1, number)`
SELECT 1 % number FROM numbers(1);
--! ILLEGAL_DIVISION at `1 % number`
SELECT intDiv(toInt8(-128), materialize(toInt8(-1)));
--! ILLEGAL_DIVISION at `intDiv(toInt8(-128), materialize(toInt8(-1)))`
SELECT intDivOrZero(6, number), moduloOrZero(7, number) FROM numbers(3);
--> 0	0
--> 6	0
--> 3	1
SELECT intDivOrNull(6, number), moduloOrNull(7, number), positiveModuloOrNull(-7, number) FROM numbers(3);
--> \N	\N	\N
--> 6	0	0
--> 3	1	1
SELECT intDiv(6, nullIf(number, 0)) FROM numbers(3);
--> \N
--> 6
--> 3

-- The remainder of floats is never minus zero.
SELECT -4. % 2, -0. % 3, 5.5 % 2, -5.5 % 2, 1.5 % 0;
--> 0	0	1.5	-1.5	nan
SELECT (number - 2.) % 1 FROM numbers(2);
--> 0
--> 0

-- Unlike ClickHouse, which has lost all digits by then, the remainder of a huge float is exact.
SELECT 1e20 % 3;
--> 1

-- Tuples and arrays are added element by element, and scaled by a number.
SELECT (1, 2.5) + (10, 20), (1, 2) - (3, 3), -(1, 2);
--> (11,22.5)	(-2,-1)	(-1,-2)
SELECT (2, 4) * 1.5, (2, 4) / 4;
--> (3,6)	(0.5,1)
SELECT [1, 2] + [10, 20], [1, 2] - [3, 3];
--> [11,22]	[-2,-1]
SELECT [1, 2] + [1];
--! SIZES_OF_ARRAYS_DONT_MATCH at `[1, 2] + [1]`

-- Common divisors and multiples are never negative.
SELECT gcd(12, -18), lcm(-4, 6), gcd(17, 5);
--> 6	12	1
SELECT gcd(0, 5);
--! ILLEGAL_DIVISION at `gcd(0, 5)`
SELECT sign(-0.5), sign(0), sign(toUInt8(9)), sign(toDecimal32(-1, 1));
--> -1	0	1	-1
SELECT factorial(0), factorial(20), intExp2(10), intExp10(18);
--> 1	2432902008176640000	1024	1000000000000000000
SELECT factorial(21);
--! BAD_ARGUMENTS at `factorial(21)`

-- Rounding: floats go to the even neighbour, and integers and decimals away from zero.
SELECT round(0.5), round(1.5), round(2.5), round(-2.5), round(-0.4);
--> 0	2	2	-2	-0
SELECT round(25, -1), round(-25, -1), round(35, -1), roundBankers(25, -1), roundBankers(35, -1);
--> 30	-30	40	20	40
SELECT round(toDecimal32('2.5', 1)), round(toDecimal32('-2.5', 1)), roundBankers(toDecimal32('2.5', 1));
--> 3	-3	2
SELECT round(1234.5678, 2), round(1234.5678, -2), round(1234.5678, 9);
--> 1234.57	1200	1234.5678
SELECT floor(-1.5), ceil(-1.5), trunc(-1.5), floor(1.99, 1), ceil(1.01, 1);
--> -2	-1	-1	1.9	1.1
SELECT floor(-15, -1), ceil(-15, -1), trunc(-15, -1), ceil(11, -1);
--> -20	-10	-10	20
SELECT floor(toDecimal64('-1.234', 3), 2), ceil(toDecimal64('-1.234', 3), 2), trunc(toDecimal64('-1.239', 3), 2);
--> -1.24	-1.23	-1.23
SELECT round(12.3456, number) FROM numbers(3);
--> 12
--> 12.3
--> 12.35
SELECT round(nan), floor(inf), ceil(-inf, 2);
--> nan	inf	-inf
SELECT toTypeName(round(toFloat32(1))), toTypeName(floor(toUInt8(1))), toTypeName(round(toDecimal32(1, 4), 1));
--> Float32	UInt8	Decimal(9, 4)
SELECT roundDown(arrayJoin([0, 3, 4, 99]), [3, 5, 10]);
--> 3
--> 3
--> 3
--> 10
SELECT roundToExp2(0), roundToExp2(1), roundToExp2(1023), roundToExp2(1024), roundToExp2(-5);
--> 0	1	512	1024	0
SELECT roundAge(17), roundAge(18), roundAge(44), roundDuration(59), roundDuration(1e6), roundDuration(nan);
--> 17	18	35	30	36000	36000

-- Outside its domain a function gives NaN or an infinity, and never fails.
SELECT sqrt(-1), log(0), log(-1), acos(2), atanh(1), pow(0, -1), pow(-8, 0.5);
--> nan	-inf	nan	nan	inf	inf	nan
SELECT lgamma(-2), lgamma(0), tgamma(0), tgamma(5);
--> nan	inf	inf	24
SELECT cbrt(-27), hypot(3, 4), exp2(10), log2(1024), log10(1000), pow(2, 0.5) = sqrt(2);
--> -3	5	1024	10	3	1
SELECT round(degrees(atan2(1, -1)), 6), round(sin(radians(30)), 6), sigmoid(0), erf(0);
--> 135	0.5	0.5	0
SELECT isFinite(x), isInfinite(x), isNaN(x), ifNotFinite(x, -1) FROM (SELECT arrayJoin([1, inf, nan]) AS x);
--> 1	0	0	1
--> 0	1	0	-1
--> 0	0	1	-1
SELECT ifNotFinite(CAST(NULL AS Nullable(Float64)), 5.);
--> 5
SELECT widthBucket(x, 0, 10, 5) FROM (SELECT arrayJoin([-1, 0, 1.99, 2, 10]) AS x);
--> 0
--> 1
--> 1
--> 2
--> 6

-- Numbers for people to read.
SELECT formatReadableSize(1023), formatReadableSize(1536), formatReadableSize(-1048576), formatReadableDecimalSize(1500);
--> 1023.00 B	1.50 KiB	-1.00 MiB	1.50 KB
SELECT formatReadableQuantity(999), formatReadableQuantity(1234567), formatReadableQuantity(2e40), formatReadableQuantity(3e63);
--> 999.00	1.23 million	20.00 duodecillion	3.00 vigintillion
SELECT formatReadableTimeDelta(0), formatReadableTimeDelta(3725), formatReadableTimeDelta(90000, 'hours');
--> 0 seconds	1 hour, 2 minutes and 5 seconds	25 hours
SELECT parseReadableSize('1.5 KiB'), parseReadableSize('2MB'), parseReadableSizeOrNull('many'), parseTimeDelta('1h 30m');
--> 1536	2000000	\N	5400
SELECT toDecimalString(2, 3), toDecimalString(-0.125, 2), toDecimalString(toDecimal32('1.005', 3), 2);
--> 2.000	-0.13	1.01
SELECT bar(number, 0, 4, 2) FROM numbers(5);
-->
--> ▌
--> █
--> █▌
--> ██

-- Points on the outline of a polygon lie in it, and those in a hole do not.
SELECT pointInPolygon(arrayJoin([(1., 1.), (0., 0.), (5., 5.)]), [(0, 0), (4, 0), (4, 4), (0, 4)]);
--> 1
--> 1
--> 0
SELECT pointInPolygon((2, 2), [(0, 0), (4, 0), (4, 4), (0, 4)], [(1, 1), (3, 1), (3, 3), (1, 3)]);
--> 0
SELECT toTypeName(greatCircleAngle(0., 0., 1., 1.)), round(greatCircleDistance(2.35, 48.86, -0.13, 51.51), -4);
--> Float64	340000
SELECT geohashEncode(-0.13, 51.51, 6), geohashDecode('gcpv');
--> gcpvj1	(-0.17578125,51.591796875)

-- Rounding to a power of ten that the type cannot hold gives zero.
SELECT floor(toInt32(-5), -12), ceil(toUInt8(5), -3), round(toInt8(100), -3);
--> 0	0	0
SELECT roundAge(nan), moduloLegacy(-150, 200) AS r, toTypeName(r);
--> 55	106	Int8

-- Money over time. Dates that are out of order have no rate.
SELECT round(financialNetPresentValue(0.1, [-100, 220]), 6), round(financialInternalRateOfReturn([-100, 0, 121]), 6);
--> 100	0.1
SELECT financialInternalRateOfReturnExtended([-100, 60, 60], [toDate('2031-01-01'), toDate('2030-01-01'), toDate('2032-01-01')]);
--> nan

-- A whole power of ten is the float that its literal is.
SELECT exp10(23) = 1e23, exp10(-30) = 1e-30, exp10(2), exp10(400);
--> 1	1	100	inf
SELECT toDecimalString(true, 1), groupBitOr(true);
--> 1.0	1
