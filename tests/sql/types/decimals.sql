-- A number that is written in a CAST reaches a decimal with all of its digits.
SELECT CAST(8.7 AS Decimal(5, 2)), CAST(-4.35 AS Decimal32(2)), CAST(1.13, 'Decimal64(2)'), CAST(0.57 AS NUMERIC(4, 2));
--> 8.7	-4.35	1.13	0.57
SELECT CAST(0.12345678901234567890123 AS Decimal(38, 23)), CAST(0.3 AS Decimal256(50));
--> 0.12345678901234567890123	0.3
SELECT CAST(1.13 AS Nullable(Decimal(9, 2))), CAST([[1.13], [], [0.57, NULL]] AS Array(Array(Nullable(Decimal(9, 2)))));
--> 1.13	[[1.13],[],[0.57,NULL]]
SELECT CAST((1.13) AS Decimal(9, 2)), (1.13)::Decimal(9, 2), 1.13::Decimal(9, 2), CAST(+1.13 AS Decimal(9, 2)), CAST(113e-2 AS Decimal(9, 2)), CAST(1_001.13 AS Decimal(9, 2));
--> 1.13	1.13	1.13	1.13	1.13	1001.13
SELECT CAST(1.139 AS Decimal(9, 2)), CAST(-1.139 AS Decimal(9, 2)), CAST(0x10 AS Decimal(9, 2)), CAST(NULL AS Nullable(Decimal(9, 2)));
--> 1.13	-1.13	16	\N
SELECT CAST(1.13 AS Decimal(9, 2)), CAST(1.5 AS Int128), CAST(1.10 AS String) FORMAT TSVWithNames;
--> CAST(\'1.13\', \'Decimal(9, 2)\')	CAST(1.5, \'Int128\')	CAST(1.1, \'String\')
--> 1.13	1	1.1

-- So does an integer that no 64 bits hold.
SELECT CAST(123456789012345678901234567 AS Int128), CAST(-123456789012345678901234567 AS Int256), CAST([1, 123456789012345678901234567] AS Array(UInt128));
--> 123456789012345678901234567	-123456789012345678901234567	[1,123456789012345678901234567]
SELECT CAST(123456789012345678901234567 AS Decimal(38, 2)), CAST(-1 AS UInt128);
--> 123456789012345678901234567	340282366920938463463374607431768211455

-- A float that is computed has been rounded already, and is cut off as it is.
SELECT toDecimal32(1.13, 2), CAST(materialize(1.13) AS Decimal(9, 2)), toDecimal32('1.13', 2);
--> 1.12	1.12	1.13
SELECT toDecimal32(nan, 2);
--! DECIMAL_OVERFLOW at `toDecimal32(nan, 2)`
SELECT toDecimal32(1e8, 2);
--! DECIMAL_OVERFLOW at `toDecimal32(1e8, 2)`

-- Text.
SELECT toDecimal64('1.500', 3), toDecimal64('-.5', 1), toDecimal64('1e3', 1), toDecimal64('0.999', 2), toDecimal32OrNull('1.2x', 1), toDecimal32OrZero('x', 1);
--> 1.5	-0.5	1000	0.99	\N	0
SELECT toDecimal32OrNull('12345678', 2), toDecimal32OrNull('1234567', 2);
--> \N	1234567
SELECT toDecimal64('1.5', 3) SETTINGS output_format_decimal_trailing_zeros = 1;
--> 1.500

-- A sum has the greater scale, a product the sum of both, and a quotient is cut off.
SELECT toDecimal32('0.1', 1) + toDecimal32('0.02', 2) AS r, toTypeName(r);
--> 0.12	Decimal(9, 2)
SELECT toDecimal32('1.5', 1) * toDecimal64('0.25', 2) AS r, toTypeName(r);
--> 0.375	Decimal(18, 3)
SELECT toDecimal32('2', 3) / 3, toDecimal32('-2', 3) / 3, toDecimal64('1', 4) / toDecimal32('0.3', 1);
--> 0.666	-0.666	3.3333
SELECT toDecimal32('0.1', 1) + 0.5 AS r, toTypeName(r), toDecimal32('0.1', 1) * 3 = toDecimal32('0.3', 1);
--> 0.6	Float64	1
SELECT toDecimal32('7.5', 1) % toDecimal32('2', 1), intDiv(toDecimal32('7.5', 1), toDecimal32('2', 1)), -toDecimal32('7.5', 1), abs(toDecimal32('-7.5', 1));
--> 1.5	3	-7.5	7.5
SELECT multiplyDecimal(toDecimal32('1.25', 2), toDecimal32('1.25', 2), 3), divideDecimal(toDecimal32('1', 0), toDecimal32('3', 0), 20);
--> 1.562	0.33333333333333333333
SELECT toDecimal32('1', 1) / 0;
--! ILLEGAL_DIVISION at `toDecimal32('1', 1) / 0`
SELECT toDecimal32('9999999', 2) * materialize(toDecimal32('9999', 2));
--! DECIMAL_OVERFLOW at `toDecimal32('9999999', 2) * materialize(toDecimal32('9999', …`

-- Unlike ClickHouse, which scales the wrong side, the remainder by an integer is the true one.
SELECT toDecimal32('12.5', 1) % 5;
--> 2.5

-- To other numbers.
SELECT toFloat64(toDecimal64('999999999999999999', 0)), toFloat32(toDecimal32('16777217', 0)), toFloat64(toDecimal32('0.1', 1));
--> 1000000000000000000	16777216	0.1
SELECT toDecimal32(toDecimal64('1.239', 3), 2), toDecimal128(toDecimal32('1.5', 1), 30), toUInt8(toDecimal32('255.9', 1));
--> 1.23	1.5	255
SELECT toUInt8(toDecimal32('256', 0));
--! CANNOT_CONVERT_TYPE at `toUInt8(toDecimal32('256', 0))`
SELECT toDecimal32(toDecimal64('99999999999', 0), 0);
--! DECIMAL_OVERFLOW at `toDecimal32(toDecimal64('99999999999', 0), 0)`

-- The type that holds a decimal and an integer.
SELECT toTypeName([toDecimal32(1, 2), toInt8(1)]), toTypeName([toDecimal32(1, 2), toInt32(1)]), toTypeName([toDecimal32(1, 0), toInt32(1)]), toTypeName([toDecimal32(1, 0), toInt64(1)]);
--> Array(Decimal(9, 2))	Array(Decimal(18, 2))	Array(Decimal(9, 0))	Array(Decimal(18, 0))
SELECT if(number = 0, toDecimal32(1, 0), toInt32(2147483647)) FROM numbers(2);
--> 1
--> 2147483647
SELECT countDigits(toDecimal32('1.50', 2)), isDecimalOverflow(toDecimal32('100', 0), 2), isDecimalOverflow(toDecimal32('99', 0), 2);
--> 3	1	0

-- A number after VALUES must fit the digits that its column declares.
CREATE TABLE prices (price Decimal(4, 2)) ENGINE = Memory;
INSERT INTO prices VALUES (99.999), (-1e1), (0x10);
INSERT INTO prices VALUES (100);
--! ARGUMENT_OUT_OF_BOUND at `100`
SELECT price FROM prices ORDER BY price;
--> -10
--> 16
--> 99.99
