SET allow_suspicious_types_in_order_by = 1;

-- A Variant sorts its types by name, and reads text as the first that fits.
SELECT toTypeName(NULL::Variant(UInt8, String, Array(Date)));
--> Variant(Array(Date), String, UInt8)
SELECT text::Variant(String, UInt8, Date, Array(UInt8)) AS v, variantType(v) FROM (SELECT arrayJoin(['7', '700', '2024-05-06', '[1]', 'NULL']) AS text);
--> 7	UInt8
--> 700	String
--> 2024-05-06	Date
--> [1]	Array(UInt8)
--> \N	None
SELECT 1::UInt16::Variant(UInt8, String);
--! CANNOT_CONVERT_TYPE at `1::UInt16::Variant(UInt8, String)`
SELECT NULL::Variant(Nullable(UInt8));
--! BAD_ARGUMENTS at `NULL::Variant(Nullable(UInt8))`

-- Values with no common type become a Variant, in which a string stays a string.
SELECT if(number = 0, number, '1') AS v, variantType(v), toTypeName(v) FROM numbers(2);
--> 0	UInt64	Variant(String, UInt64)
--> 1	String	Variant(String, UInt64)
SELECT array(1, 'a', NULL, [2]) AS list, toTypeName(list), map('a', 1, 'b', 'x');
--> [1,'a',NULL,[2]]	Array(Variant(Array(UInt8), String, UInt8))	{'a':1,'b':'x'}
SELECT x FROM (SELECT 'a' AS x UNION ALL SELECT 2) ORDER BY x;
--> a
--> 2
SELECT if(number = 0, 1, 'a') FROM numbers(1) SETTINGS use_variant_as_common_type = 0;
--! NO_COMMON_TYPE at `if(number = 0, 1, 'a')`

CREATE TABLE things (id UInt8, v Variant(Int64, String, Array(String)), d Dynamic) ORDER BY id;
INSERT INTO things VALUES (1, 10, 2.5), (2, 'ten', 'it\'s'), (3, ['a'], [1, NULL]), (4, NULL, NULL), (5, -3, '2024-05-06'), (6, 10, 4);
SELECT *, variantType(v), dynamicType(d) FROM things;
--> 1	10	2.5	Int64	Float64
--> 2	ten	it\'s	String	String
--> 3	['a']	[1,NULL]	Array(String)	Array(Nullable(Int64))
--> 4	\N	\N	None	None
--> 5	-3	2024-05-06	Int64	Date
--> 6	10	4	Int64	Int64
SELECT v.Int64, v.`Array(String)`, variantElement(v, 'String'), d.Date, dynamicElement(d, 'Array(Nullable(Int64))') FROM things;
--> 10	[]	\N	\N	[]
--> \N	[]	ten	\N	[]
--> \N	['a']	\N	\N	[1,NULL]
--> \N	[]	\N	\N	[]
--> -3	[]	\N	2024-05-06	[]
--> 10	[]	\N	\N	[]
SELECT v.Date FROM things;
--! ILLEGAL_TYPE_OF_ARGUMENT at `Date`
SELECT v FROM things ORDER BY v DESC NULLS FIRST;
--> \N
--> ten
--> 10
--> 10
--> -3
--> ['a']
SELECT DISTINCT v FROM things ORDER BY v;
--> ['a']
--> -3
--> 10
--> ten
--> \N
SELECT id FROM things ORDER BY d SETTINGS allow_suspicious_types_in_order_by = 0;
--! ILLEGAL_COLUMN at `d`
SELECT count(d), uniqExact(v), groupArray(d), distinctDynamicTypes(d) FROM things;
--> 6	5	[2.5,'it\'s',[1,NULL],NULL,'2024-05-06',4]	['Array(Nullable(Int64))','Date','Float64','Int64','String']
SELECT max(d) FROM things;
--! ILLEGAL_TYPE_OF_ARGUMENT at `max(d)`
SELECT sum(v) FROM things;
--! ILLEGAL_TYPE_OF_ARGUMENT at `sum(v)`

-- NULL.
SELECT v IS NULL, ifNull(d, 'none'), coalesce(v, 'none'), toString(d), d::Nullable(String) FROM things WHERE id IN (1, 4);
--> 0	2.5	10	2.5	2.5
--> 1	none	none		\N

-- A function is applied to each value in its own type.
SELECT d * 2 AS twice, dynamicType(twice), d > 3, toTypeName(d > 3), toInt8(d), d + v FROM things WHERE id IN (1, 4, 6);
--> 5	Float64	0	Nullable(UInt8)	2	12.5
--> \N	None	\N	Nullable(UInt8)	0	\N
--> 8	Int64	1	Nullable(UInt8)	4	14
SELECT length(v), toTypeName(length(v)), v || '!' FROM things WHERE id IN (2, 4);
--> 3	Nullable(UInt64)	ten!
--> \N	Nullable(UInt64)	\N
SELECT d[1] FROM things WHERE id = 3;
--> 1
SELECT upper(d) FROM things;
--! ILLEGAL_TYPE_OF_ARGUMENT at `upper(d)`
SELECT upper(d) FROM things SETTINGS dynamic_throw_on_type_mismatch = 0;
--> \N
--> IT\'S
--> \N
--> \N
--> \N
--> \N

-- Unlike ClickHouse, an accurate cast does not let a date wrap around.
SELECT accurateCastOrNull(d, 'UInt8') FROM things;
--> \N
--> \N
--> \N
--> \N
--> \N
--> 4

SELECT id FROM things WHERE d IN (4);
--! ILLEGAL_TYPE_OF_ARGUMENT at `d IN (4)`

-- Formats.
SELECT v, d FROM things FORMAT JSONEachRow;
--> {"v":10,"d":2.5}
--> {"v":"ten","d":"it's"}
--> {"v":["a"],"d":[1,null]}
--> {"v":null,"d":null}
--> {"v":-3,"d":"2024-05-06"}
--> {"v":10,"d":4}
SELECT v, d FROM things FORMAT CSV;
--> 10,2.5
--> "ten","it's"
--> "['a']","[1,NULL]"
--> \N,\N
--> -3,"2024-05-06"
--> 10,4
SELECT d, dynamicType(d) FROM format(JSONEachRow, 'd Dynamic', '{"d": -1} {"d": [1.5, 2]} {"d": {"b": "x", "a": true}} {"d": [1, "a"]} {"d": null}');
--> -1	Int64
--> [1.5,2]	Array(Float64)
--> (true,'x')	Tuple(a Bool, b String)
--> [1,'a']	Array(Dynamic)
--> \N	None
SELECT d, dynamicType(d) FROM format(TSV, 'd Dynamic', '12\nword\n[1,2]\n2024-05-06 07:08:09\n\\N');
--> 12	Int64
--> word	String
--> [1,2]	Array(Int64)
--> 2024-05-06 07:08:09	DateTime
--> \N	None
SELECT v, variantType(v) FROM format(JSONEachRow, 'v Variant(UInt8, String, Array(UInt8), Bool)', '{"v": 1} {"v": 300} {"v": [1]} {"v": ["a"]} {"v": false}');
--> 1	UInt8
--> 300	String
--> [1]	Array(UInt8)
--> ["a"]	String
--> false	Bool
SELECT * FROM format(RowBinary, 'v Variant(String, UInt8)', unhex('0001610107FF'));
--> a
--> 7
--> \N
INSERT INTO FUNCTION file('variant.native') SELECT v, [v] FROM things;
SELECT * FROM 'variant.native';
--> 10	[10]
--> ten	['ten']
--> ['a']	[['a']]
--> \N	[NULL]
--> -3	[-3]
--> 10	[10]

ALTER TABLE things MODIFY COLUMN v Dynamic;
SELECT dynamicType(v), count() FROM things GROUP BY 1 ORDER BY 1;
--> Array(String)	1
--> Int64	3
--> None	1
--> String	1
CREATE TABLE keyed (d Dynamic) ORDER BY d;
--! DATA_TYPE_CANNOT_BE_USED_IN_KEY at `d`

-- Integers of both signs.
SELECT if(number = 0, -1, number) AS v, toTypeName(v), v IN (-1, 2), v NOT IN (SELECT 1), toTypeName(v * v) FROM (SELECT number FROM numbers(3));
--> -1	Variant(Int8, UInt64)	1	1	Variant(Int16, Int64, UInt64)
--> 1	Variant(Int8, UInt64)	0	0	Variant(Int16, Int64, UInt64)
--> 2	Variant(Int8, UInt64)	1	1	Variant(Int16, Int64, UInt64)
