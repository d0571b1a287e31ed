-- A conversion goes through Float32, and then drops the lower 16 bits.
SELECT toBFloat16(1.1), toBFloat16('-1.999'), toBFloat16(16777215), toBFloat16(1e300), toBFloat16(nan), toBFloat16(toDecimal32(1.1, 2)), toBFloat16(toInt256(123456)), toBFloat16(toDate('2020-01-01'));
--> 1.09375	-1.9921875	16711680	inf	nan	1.09375	123392	18176
SELECT toBFloat16OrNull('1.1'), toBFloat16OrNull('x'), toBFloat16OrZero('x'), toUInt16(toBFloat16(1001)), toFloat64(toBFloat16(0.1)), '[1.1, NULL]'::Array(Nullable(BFloat16)), map('a', (1.1, 2.2))::Map(String, Tuple(BFloat16, Float32));
--> 1.09375	\N	0	1000	0.099609375	[1.09375,NULL]	{'a':(1.09375,2.2)}
SELECT accurateCastOrNull(1.5, 'BFloat16'), accurateCastOrNull(1.1::Float32, 'BFloat16'), accurateCastOrNull(257, 'BFloat16'), accurateCastOrNull(nan, 'BFloat16');
--> 1.5	\N	\N	nan

-- Arithmetic widens to Float32 beside numbers of up to two bytes. Only integers of one byte fit into the type itself.
WITH materialize(toBFloat16(1.1)) AS x SELECT (x + x, x * 1001, x - 100000, x * 2::Float32, x / x, intDiv(x * 1, 1), intDiv(x, 1)) AS results, toTypeName(results);
--> (2.1875,1094.8438,-99998.90625,2.1875,1,1,1)	Tuple(Float32, Float32, Float64, Float64, Float64, Int32, Int16)
WITH toBFloat16(1.1) AS x SELECT toTypeName(([x, 1], [x, -1], [x, 1, -1], [x, 1000], [x, 100000], [x, 1.5], [x, NULL]));
--> Tuple(Array(BFloat16), Array(BFloat16), Array(Float32), Array(Float32), Array(Float64), Array(Float64), Array(Nullable(BFloat16)))
WITH materialize(toBFloat16(1.1)) AS x SELECT x = 1.1, x < 1.1, x = 1.09375, x = '1.1', x IN (1.1), x IN (1.09375), x IN (SELECT 1.1), has([x], 1.1), toBFloat16(256) IN (257);
--> 0	1	1	1	0	1	0	0	0

-- A computed result of the type is truncated too.
SELECT round(toBFloat16(1.1), 2) AS rounded, toFloat64(rounded), toFloat64(midpoint(toBFloat16(1.1), toBFloat16(77))), toTypeName(rounded);
--> 1.0859375	1.0859375	39	BFloat16

-- Vectors are measured in Float32.
WITH [1, 2.5, -3]::Array(BFloat16) AS a, [0.5, 4, 8]::Array(BFloat16) AS b SELECT (L1Norm(a), L2Norm(a), L2SquaredDistance(a, b), LinfDistance(a, [1, 2, 3]), dotProduct(a, b), dotProduct(a, b::Array(Float32)), L1Distance(a, [1., 2., 3.])) AS results, toTypeName(results);
--> (6.5,4.031129,123.5,6,-13.5,-13.5,6.5)	Tuple(Float32, Float32, Float32, Float32, Float32, Float64, Float64)
SELECT L2Normalize([3, 4]::Array(BFloat16)) AS unit, toTypeName(unit), L1Normalize([1, 2]::Array(Float32));
--> [0.6,0.8]	Array(Float32)	[0.33333334,0.6666667]

-- Functions of bytes see two.
WITH toBFloat16(1.1) AS x SELECT hex(x), bin(x), byteSize(x), byteSize([x, x]), reinterpretAsUInt32(x), hex(reinterpretAsFixedString(x)), hex(reinterpretAsString([x, x])), reinterpretAsBFloat16(0x3F8C), reinterpret(unhex('803F00C0'), 'Array(BFloat16)');
--> 8C3F	1000110000111111	2	12	16268	8C3F	8C3F8C3F	1.09375	[1,-2]
WITH toBFloat16(1.1) AS x SELECT cityHash64(x), cityHash64([x, x], 1), sipHash64(x), xxHash32(x), murmurHash3_32((x, toNullable(x)));
--> 2730591289574394933	5393225474309294146	13484523549203582053	2852139342	2081585145
WITH toBFloat16(1.1) AS x SELECT hex(formatRow('RowBinary', x, [toNullable(x)], x::Dynamic, x::Variant(BFloat16, String)));
--> 8C3F01008C3F318C3F008C3F
-- Unlike ClickHouse, which has a few functions of the bits.
SELECT bitHammingDistance(toBFloat16(1), toBFloat16(2));
--! NOT_IMPLEMENTED at `bitHammingDistance(toBFloat16(1), toBFloat16(2))`

-- A table keeps, sorts, groups and joins the values.
SET allow_suspicious_low_cardinality_types = 1;
CREATE TABLE weights (weight BFloat16, bias Nullable(BFloat16), vector Array(BFloat16), label LowCardinality(BFloat16)) ENGINE = MergeTree ORDER BY weight SETTINGS index_granularity = 2;
INSERT INTO weights VALUES (1.1, NULL, [0.1, 0.2], 1), (1.095, 2.7, [], 1), (-333.3, -0.3, [1e10], 2), (inf, 0, [nan], 2);
INSERT INTO weights SELECT number / 3, number / 7, [number / 9], 3 FROM numbers(1, 2);
OPTIMIZE TABLE weights FINAL;
SELECT * FROM weights ORDER BY weight, bias;
--> -332	-0.29882812	[9999221000]	2
--> 0.33203125	0.14257812	[0.110839844]	3
--> 0.6640625	0.28515625	[0.22167969]	3
--> 1.09375	2.6875	[]	1
--> 1.09375	\N	[0.099609375,0.19921875]	1
--> inf	0	[nan]	2
SELECT weight, count() FROM weights WHERE weight > 0.5 AND weight < 1.1 GROUP BY weight ORDER BY weight DESC;
--> 1.09375	2
--> 0.6640625	1
SELECT (min(weight), max(bias), sum(bias), avg(label), uniqExact(weight)) AS results, toTypeName(results) FROM weights;
--> (-332,2.6875,2.81640625,2,5)	Tuple(BFloat16, Nullable(BFloat16), Nullable(Float64), Float64, UInt64)
SELECT count() FROM weights JOIN (SELECT arrayJoin([1.1, 1.09375]) AS wanted) AS other ON weight = wanted;
--> 2
SELECT weight, bias, vector FROM weights WHERE label = 2 ORDER BY weight FORMAT JSONCompactEachRow;
--> [-332, -0.29882812, [9999221000]]
--> [null, 0, [null]]
-- Unlike ClickHouse, which fills in Float64 and truncates the keys.
SELECT weight FROM weights ORDER BY weight WITH FILL;
--! NOT_IMPLEMENTED
-- Unlike ClickHouse, whose state has two bytes for the value.
SELECT hex(formatRow('RowBinary', maxState(weight))) FROM weights;
--! NOT_IMPLEMENTED at `formatRow('RowBinary', maxState(weight))`

-- Files give the values back.
INSERT INTO FUNCTION file('weights.native') SELECT * FROM weights;
INSERT INTO FUNCTION file('weights.bin', RowBinaryWithNamesAndTypes) SELECT * FROM weights;
INSERT INTO FUNCTION file('weights.arrow') SELECT * FROM weights;
SELECT count(), sum(cityHash64(*)) FROM weights;
--> 6	16399184448609501844
SELECT count(), sum(cityHash64(*)) FROM file('weights.native');
--> 6	16399184448609501844
SELECT count(), sum(cityHash64(*)) FROM file('weights.bin', RowBinaryWithNamesAndTypes);
--> 6	16399184448609501844
SELECT count(), sum(cityHash64(*)) FROM file('weights.arrow', Arrow, 'weight BFloat16, bias Nullable(BFloat16), vector Array(BFloat16), label BFloat16');
--> 6	16399184448609501844
SELECT toFloat64(x), y FROM format(CSV, 'x BFloat16, y Array(BFloat16)', '1.1,"[2.7]"');
--> 1.09375	[2.6875]
SELECT toFloat64(x), y FROM format(JSONEachRow, 'x BFloat16, y Array(BFloat16)', '{"x": 1.1, "y": [2.7, 1001]}');
--> 1.09375	[2.6875,1000]
SELECT variantType('1.1'::Variant(BFloat16, String));
--> String
-- Unlike ClickHouse, which writes no such column as Parquet.
INSERT INTO FUNCTION file('weights.parquet') SELECT * FROM weights;
-- Unlike ClickHouse, for the same reason.
SELECT weight, toTypeName(weight) FROM file('weights.parquet') ORDER BY weight LIMIT 1;
--> -332	Float32

-- Every value has ClickHouse's code, and every code its level.
SELECT quantizeBFloat16ToInt8([0, -0., 0.1, -0.5, 2, inf, -inf, nan]::Array(BFloat16)), dequantizeInt8ToBFloat16([-128, -1, 0, 127]::Array(Int8));
--> [0,-1,10,-49,116,127,-128,0]	[-3.9375,-0.00491333,0.00491333,3.9375]
SELECT sum(cityHash64(number, quantizeBFloat16ToInt8(reinterpretAsBFloat16(number)))), sum(cityHash64(number, dequantizeInt8ToBFloat16(toInt8(number)))) FROM numbers(65536);
--> 7857123623273581438	3723085900236825029
SELECT quantizeBFloat16ToInt8(1.5);
--! ILLEGAL_TYPE_OF_ARGUMENT at `quantizeBFloat16ToInt8(1.5)`
