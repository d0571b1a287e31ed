-- Elements count from 1 or from the end, and one that is not there is a default.
SELECT [5, 6, 7][number - 2] FROM numbers(7);
--> 6
--> 7
--> 0
--> 5
--> 6
--> 7
--> 0
SELECT ['a'][2], [[1]][2], [toNullable(1)][2], arrayElementOrNull([1], 2), [1][NULL];
--> 	[]	\N	\N	\N
SELECT range(number)[-1] FROM numbers(3);
--> 0
--> 0
--> 1

-- An array has the type that holds all of its elements.
SELECT toTypeName([]), toTypeName([NULL]), toTypeName([1, -1]), toTypeName([1, 256, NULL]), toTypeName([1, 0.5]), toTypeName([[], [1]]);
--> Array(Nothing)	Array(Nullable(Nothing))	Array(Int16)	Array(Nullable(UInt16))	Array(Float64)	Array(Array(UInt8))
SELECT range(3), range(2, 5), range(10, 0, -4), range(5, 2), range(-2, 1);
--> [0,1,2]	[2,3,4]	[10,6,2]	[]	[-2,-1,0]
SELECT range(1, 5, 0);
--! ARGUMENT_OUT_OF_BOUND at `range(1, 5, 0)`
SELECT arrayWithConstant(2, 'x'), arrayWithConstant(0, 1), emptyArrayToSingle(emptyArrayString()), emptyArrayToSingle([3]);
--> ['x','x']	[]	['']	[3]

-- Cutting and growing.
SELECT arraySlice([1, 2, 3, 4], 2, 2), arraySlice([1, 2, 3, 4], -3), arraySlice([1, 2, 3, 4], 2, -1), arraySlice([1, 2], 5), arraySlice([1, 2], 0);
--> [2,3]	[2,3,4]	[2,3]	[]	[]
SELECT arraySlice([1, 2, 3], number, 2) FROM numbers(1, 3);
--> [1,2]
--> [2,3]
--> [3]
SELECT arrayPushBack([1], -1), arrayPushFront(['b'], 'a'), arrayPushBack([1], NULL), arrayPopBack([1]), arrayPopFront(emptyArrayUInt8());
--> [1,-1]	['a','b']	[1,NULL]	[]	[]
SELECT arrayResize([1, 2], 3), arrayResize([1, 2], -3), arrayResize([1, 2], 1), arrayResize([1, 2], -1), arrayResize(['a'], 2, 'z');
--> [1,2,0]	[0,1,2]	[1]	[2]	['a','z']
SELECT arrayConcat([1], [], [2.5, NULL]), [1] || [2], arrayFlatten([[[1], [2]], [], [[3]]]);
--> [1,2.5,NULL]	[1,2]	[1,2,3]
SELECT arrayReverse([1, NULL, 3]), arrayRotateLeft([1, 2, 3], 4), arrayRotateRight([1, 2, 3], -1), arrayRotateLeft(emptyArrayUInt8(), 1);
--> [3,NULL,1]	[2,3,1]	[2,3,1]	[]
SELECT arrayShiftLeft([1, 2, 3], 1), arrayShiftRight([1, 2, 3], 2, 9), arrayShiftLeft([1, 2, 3], -5);
--> [2,3,0]	[9,9,1]	[0,0,0]
SELECT arrayZip([1, 2], ['a', 'b']), arrayZipUnaligned([1, 2], ['a']), arrayShingles([1, 2, 3], 2);
--> [(1,'a'),(2,'b')]	[(1,'a'),(2,NULL)]	[[1,2],[2,3]]
SELECT arrayZip([1, 2], ['a']);
--! SIZES_OF_ARRAYS_DONT_MATCH at `arrayZip([1, 2], ['a'])`

-- Looking up finds NULL, compares numbers of any types, and takes floats as `=` does.
SELECT has([1, NULL], NULL), has([1], NULL), has([], 1), has([255], -1), has([1], 1.), indexOf([NULL, 'a'], 'a'), countEqual([NULL, 1, NULL], NULL);
--> 1	0	0	0	1	2	2
SELECT has([-0.], 0.), has(materialize([-0.]), 0.), has([0.], materialize(-0.)), indexOf([1., -0.], 0);
--> 1	1	1	2
SELECT has([nan], nan), has(materialize([nan]), nan), has(materialize([nan, NULL]), nan), countEqual([nan, nan], nan);
--> 0	0	0	0
SELECT has([(-0., 1)], (0., 1)), has([(nan, 1)], (nan, 1)), has([[1], [2, 3]], [2, 3]);
--> 1	1	1
SELECT indexOf([7, 5, 7], number + 5), countEqual([7, 5, 7], number + 5) FROM numbers(3);
--> 2	1
--> 0	0
--> 1	2
SELECT hasAll([1, 2], []), hasAny([1, 2], []), hasAll([1, NULL], [NULL]), hasAny([-1], [255]), hasSubstr([1, 2, 3], [2, 3]), hasSubstr([1, 2, 3], [3, 2]);
--> 1	0	1	0	1	0
SELECT hasAll([-0., 1.], [0.]), hasAny([nan], [nan]), hasAll([nan], [nan]), hasSubstr([1., -0.], [0.]);
--> 1	0	0	1
SELECT arrayRemove([1, NULL, 1, 2], 1), arrayRemove([1, NULL], NULL), arrayRemove([nan, NULL, 2], nan);
--> [NULL,2]	[1]	[nan,NULL,2]
SELECT transform(number, [0, 1, 1], ['zero', 'one', 'again'], 'other'), transform(number, [1], [100]) FROM numbers(3);
--> zero	0
--> one	100
--> other	2

-- As sets.
SELECT arrayDistinct([3, 1, 3, NULL, 1]), arrayUniq([3, 1, 3, NULL]), arrayUniq([1, 1, 2], ['a', 'b', 'a']), arrayCompact([1, 1, NULL, NULL, 1]);
--> [3,1]	3	3	[1,NULL,1]
SELECT arraySort(arrayIntersect([1, 2, 2, 3], [3, 2], [2, 3, 4])), arraySort(arrayUnion([2, 1], [3, 1])), arrayExcept([1, 2, 1, 3], [2]);
--> [2,3]	[1,2,3]	[1,1,3]
SELECT arraySort(arraySymmetricDifference([1, 2], [2, 3])), arrayJaccardIndex([1, 2, 3], [3, 4]);
--> [1,3]	0.25
SELECT toTypeName(arrayIntersect([1, NULL], [300])), toTypeName(arrayIntersect([('a', NULL), ('b', 1)], [(NULL, 1), ('b', 1)]));
--> Array(UInt8)	Array(Tuple(String, UInt8))
SELECT toTypeName(arrayIntersect([toUInt256(1)], [toUInt8(1)]));
--> Array(UInt8)
SELECT arrayEnumerate(['a', 'b']), arrayEnumerateUniq(['a', 'b', 'a']), arrayEnumerateDense(['z', 'b', 'z']);
--> [1,2]	[1,1,2]	[1,2,1]

-- NaN and then NULL come last, in both directions.
SELECT arraySort([2, NULL, nan, -inf, 1]), arrayReverseSort([2, NULL, nan, -inf, 1]);
--> [-inf,1,2,nan,NULL]	[2,1,-inf,nan,NULL]
SELECT arraySort(['b', 'B', '', 'ab']), arraySort([[2], [1, 5], []]), arraySort([(2, 'a'), (1, 'b'), (1, 'a')]);
--> ['','B','ab','b']	[[],[1,5],[2]]	[(1,'a'),(1,'b'),(2,'a')]
SELECT arraySort((name, rank) -> rank, ['x', 'y', 'z'], [3, 1, 2]), arrayReverseSort(word -> length(word), ['a', 'ccc', 'bb']);
--> ['y','z','x']	['ccc','bb','a']
SELECT arraySlice(arrayPartialSort(2, [4, 1, 3, 2]), 1, 2), arrayTopK(2, [1, NULL, 3, 2]);
--> [1,2]	[3,2]

-- The extremes pass over NULL and NaN, inside tuples too.
SELECT arrayMin([3, 1, 2]), arrayMax(['a', 'b']), arrayMax(emptyArrayInt8()), arrayMax([1, NULL]), arrayMax([nan, 1]), arrayMin([nan, 1]);
--> 1	b	0	1	1	1
SELECT arrayMax([(1., 'a'), (nan, 'b'), (2., 'c')]), arrayMax([(NULL, 'a'), (1, 'b')]), arrayMin([(NULL, 'a'), (1, 'b')]);
--> (2,'c')	(1,'b')	(1,'b')

-- Sums are wide, and running ones begin anew in each row.
SELECT arraySum([200, 200]) AS r, toTypeName(r), arraySum(emptyArrayFloat32()), arrayAvg([1, 2]), arrayProduct([2, -3]);
--> 400	UInt64	0	1.5	-6
SELECT arraySum([toDecimal32('0.1', 1), toDecimal32('0.2', 1)]) AS r, toTypeName(r);
--> 0.3	Decimal(38, 1)
SELECT arrayProduct([toDecimal64('999999999999999999', 0), toDecimal64(1, 0)]);
--> 1000000000000000000
SELECT arrayCumSum(range(number + 2)), arrayCumSumNonNegative([2, -5, 1]) FROM numbers(2);
--> [0,1]	[2,0,1]
--> [0,1,3]	[2,0,1]
SELECT arrayDifference([5, 3, 10]) AS r, toTypeName(r), arrayDifference([inf, 1]), arrayDifference(emptyArrayFloat64());
--> [0,-2,7]	Array(Int16)	[0,-inf]	[]
SELECT arrayReduce('max', [1, 5]), arrayReduce('uniqExact', [1, 1]), arrayReduce('sumIf', [1, 2], [0, 1]), arrayReduce('quantile(0.25)', [0, 4]);
--> 5	1	2	1
SELECT arrayReduceInRanges('sum', [(1, 2), (3, 9)], [1, 2, 4, 8]);
--> [3,12]

-- Vectors, as arrays or as tuples.
SELECT L1Distance([1, 2], [4, 6]), L2Distance([1, 2], [4, 6]), LinfDistance([1, 2], [4, 6]), cosineDistance([1, 0], [0, 1]), dotProduct([1, 2], [3, 4]);
--> 7	5	4	1	11
SELECT L1Norm((3, -4)) AS a, toTypeName(a), L2SquaredDistance((1, 2), (4, 6)) AS b, toTypeName(b), L2Normalize((3, 4));
--> 7	UInt16	25	Int64	(0.6,0.8)
SELECT (1, 2) * (3, 4), tupleMultiply((1, 2), (3, 4)), dotProduct((1, 2), (3, 4));
--> 11	(3,8)	11
SELECT L2Distance([1], [1, 2]);
--! SIZES_OF_ARRAYS_DONT_MATCH at `L2Distance([1], [1, 2])`
SELECT arrayROCAUC([0.3, 0.6, 0.5, 0.9], [0, 0, 1, 1]), arrayROCAUC([0.3, 0.6, 0.5, 0.9], [0, 0, 1, 1], false, [2, 1, 0, 0]), arrayAUCPR([0.3, 0.9], [1, 1], [1, 1, 4]);
--> 0.75	7	0.35416666666666663
SELECT arrayLevenshteinDistance([1, 2, 3], [2, 3, 4]), arrayLevenshteinDistanceWeighted([1, 2], [2], [5, 1], [1]);
--> 2	5

-- A map keeps its entries in order, and gives the first of a key or else a default.
SELECT map('b', 1, 'a', 2, 'b', 3) AS m, m['b'], m['z'], length(m), mapKeys(m), mapValues(m);
--> {'b':1,'a':2,'b':3}	1	0	3	['b','a','b']	[1,2,3]
SELECT map(1, 'x')[number], mapContains(map(1, 'x'), number), map(1, toNullable('x'))[number] FROM numbers(2);
--> 	0	\N
--> x	1	x
SELECT mapFromArrays(['a', 'b'], [1, NULL]), mapConcat(map('a', 1), map('b', 2)), mapUpdate(map('a', 1, 'b', 2), map('b', 9, 'c', 3));
--> {'a':1,'b':NULL}	{'a':1,'b':2}	{'a':1,'b':9,'c':3}
SELECT mapFromArrays(['a', 'b'], [1]);
--! SIZES_OF_ARRAYS_DONT_MATCH at `mapFromArrays(['a', 'b'], [1])`
SELECT mapAdd(map('a', 1, 'b', 2), map('b', 3)), mapSubtract(map('a', 1), map('b', 3)), mapPopulateSeries(map(1, 10, 4, 40));
--> {'a':1,'b':5}	{'a':1,'b':18446744073709551613}	{1:10,2:0,3:0,4:40}
SELECT mapFilter((k, v) -> v > 1, map('a', 1, 'b', 2)), mapApply((k, v) -> (v, k), map('a', 1)), mapExists((k, v) -> v = 2, map('a', 1)), mapSort(map('b', 1, 'a', 2));
--> {'b':2}	{1:'a'}	0	{'a':2,'b':1}
SELECT mapExtractKeyLike(map('ab', 1, 'cb', 2), 'a%'), mapContainsValue(map('a', 1), 1);
--> {'ab':1}	1
SELECT mapContainsKeyLike(map('k1', 1), nullIf(concat('k', toString(number)), 'k0')) FROM numbers(3);
--> \N
--> 1
--> 0

-- The fields of a tuple, by position and by name.
SELECT (1, 'a').2, tupleElement(CAST((1, 'a') AS Tuple(id UInt8, name String)), 'name'), [(1, 'a'), (2, 'b')].1;
--> a	a	[1,2]
SELECT (1, 'a').3;
--! NOT_FOUND_COLUMN_IN_BLOCK at `(1, 'a').3`
SELECT tupleConcat((1, 2), tuple('a')), tupleHammingDistance((1, 2, 3), (1, 0, 0)), tupleToNameValuePairs(CAST((1, 2) AS Tuple(a UInt8, b UInt8)));
--> (1,2,'a')	2	[('a',1),('b',2)]
SELECT tuplePlus((1, 2), (3, 4)), tupleIntDiv((7, 9), (2, 3)), tupleModulo((7, 9), (2, 3)), tupleNegate((1, -2));
--> (4,6)	(3,3)	(1,0)	(-1,2)
SELECT tuplePlus((1, 2), (3, 4, 5));
--! ILLEGAL_TYPE_OF_ARGUMENT at `tuplePlus((1, 2), (3, 4, 5))`

-- The replacements in a bitmap are made one after another.
SELECT arraySort(bitmapToArray(bitmapTransform(bitmapBuild([1, 9]), [1, 2], [2, 3])));
--> [3,9]

-- Nested arrays.
SELECT arrayEnumerateUniqRanked([[1, 2], [1]]), arrayEnumerateDenseRanked([[7, 8], [7]]);
--> [[1,1],[2]]	[[1,2],[1]]
SELECT arrayTranspose([[1, 2], [3, 4]]), arrayFlatten([[NULL], [1]]), length([[], []]);
--> [[1,3],[2,4]]	[NULL,1]	2
SELECT arrayDistinct([[1], [1], []]), arrayReverse([[1, 2], []]), [[1, 2], [3]][1][-1];
--> [[1],[]]	[[],[1,2]]	2
SELECT a.size0, m.keys, m.values FROM (SELECT [[1, 2], [3]] AS a, map('a', 1) AS m);
--> 2	['a']	[1]
SELECT flattenTuple(CAST((1, (2, 3)) AS Tuple(a UInt8, b Tuple(c UInt8, d UInt8)))), tupleNames(CAST((1, 2) AS Tuple(x UInt8, y UInt8)));
--> (1,2,3)	['x','y']
SELECT nested(['k', 'v'], [1, 2], ['a', 'b']), mapFromArrays([1, 2], [[1], []]), mapEntries(map(1, 'a'));
--> [(1,'a'),(2,'b')]	{1:[1],2:[]}	[(1,'a')]

-- Several nested arrays are enumerated together, and a shallower one repeats beside a deeper one.
SELECT arrayEnumerateUniqRanked(1, [[1, 1], [1]], 2, ['a', 'b'], 1), arrayEnumerateDenseRanked([1, 1, 1], ['a', 'b', 'a']);
--> [[1,2],[1]]	[1,2,1]
SELECT arrayEnumerateUniqRanked([1, 2], materialize([1]));
--! SIZES_OF_ARRAYS_DONT_MATCH at `arrayEnumerateUniqRanked([1, 2], materialize([1]))`
SELECT nested([['id', 'size']], [[1, 2], [3]], [[4, 5], [6]]);
--> [[(1,4),(2,5)],[(3,6)]]
SELECT flattenTuple(CAST(([(1, 'a')], 2), 'Tuple(list Array(Tuple(n UInt8, s String)), m UInt8)'));
--> ([1],['a'],2)

-- A vector goes to its nearest centroid, or to the first of two.
SELECT assignCentroid([number / 1, 0.], [[3., 0.], [1., 0.]]) FROM numbers(4);
--> 1
--> 1
--> 0
--> 0
SELECT assignCentroid([1.], [[1., 2.]]);
--! SIZES_OF_ARRAYS_DONT_MATCH at `assignCentroid([1.], [[1., 2.]])`

-- Unlike ClickHouse. No type holds both, and as floats they would be equal.
SELECT has([9007199254740993]::Array(UInt256), 9007199254740992::Int128);
--! NO_COMMON_TYPE at `has([9007199254740993]::Array(UInt256), 9007199254740992::In…`
