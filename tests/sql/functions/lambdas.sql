-- A lambda sees the elements of equally long arrays, and the columns of its row.
SELECT arrayMap(x -> x + number, range(number)) FROM numbers(4);
--> []
--> [1]
--> [2,3]
--> [3,4,5]
SELECT arrayMap((x, y) -> concat(x, toString(y)), ['a', 'b'], [1, 2]), arrayMap((x, y) -> x + y, [(1, 2), (3, 4)]);
--> ['a1','b2']	[3,7]
SELECT arrayMap((x, y) -> x + y, [1], [1, 2]);
--! SIZES_OF_ARRAYS_DONT_MATCH at `arrayMap((x, y) -> x + y, [1], [1, 2])`
SELECT arrayMap(x -> 7, [NULL, 1]), arrayMap(x -> x + 1, [NULL, 1]), arrayMap(x -> x, []);
--> [7,7]	[NULL,2]	[]

-- A parameter hides a column or an outer parameter of its name.
SELECT arrayMap(number -> number * 2, [5]), number FROM numbers(1, 1);
--> [10]	1
SELECT arrayMap(x -> arrayMap(x -> x + 1, range(x)), [1, 2]), arrayMap(x -> arrayMap(y -> 10 * x + y, [1, 2]), [1, 2]);
--> [[1],[1,2]]	[[11,12],[21,22]]

-- A condition that is NULL does not hold.
SELECT arrayFilter(x -> x > 1, [1, NULL, 2]), arrayCount(x -> x > 1, [1, NULL, 2]), arrayExists(x -> x > 5, [NULL, 1]), arrayAll(x -> x > 0, [NULL, 1]);
--> [2]	1	0	0
SELECT arrayExists(x -> 1, []), arrayAll(x -> 0, []), arrayCount([0, 2, 1]);
--> 0	1	2
SELECT arrayFirst(x -> x > 1, [1, 2, 3]), arrayLast(x -> x > 1, [1, 2, 3]), arrayFirst(x -> x > 5, [1]), arrayFirstOrNull(x -> x > 5, [1]), arrayLastIndex(x -> x < 3, [1, 2, 3]);
--> 2	3	0	\N	2
SELECT arrayFill(x -> x IS NOT NULL, [NULL, 1, NULL, 2, NULL]), arrayReverseFill(x -> x IS NOT NULL, [NULL, 1, NULL, 2, NULL]);
--> [NULL,1,1,2,2]	[1,1,2,2,NULL]
SELECT arraySplit(x -> x % 2, [1, 2, 3, 4]), arrayReverseSplit(x -> x % 2, [1, 2, 3, 4]), arraySplit(x -> 1, emptyArrayUInt8());
--> [[1,2],[3,4]]	[[1],[2,3],[4]]	[]
SELECT arraySum(x -> x * x, [1, 2]), arrayMax(x -> -x, [1, 2]), arrayCumSum(x -> x % 2, [1, 2, 3]), arrayCompact(x -> intDiv(x, 10), [11, 12, 21]);
--> 5	-1	[1,1,2]	[11,21]

-- A fold goes from the left, through arrays of any lengths.
SELECT arrayFold((text, x) -> concat(text, toString(x)), range(3 - number), '>') FROM numbers(4);
--> >012
--> >01
--> >0
--> >
SELECT arrayFold((sum, x, y) -> sum + x * y, [1, 2], [10, 100], toUInt64(number)) FROM numbers(2);
--> 210
--> 211
SELECT arrayFold((pair, x) -> (pair.2, pair.1 + pair.2), range(10), (toUInt64(0), toUInt64(1)));
--> (55,89)
SELECT arrayFold((sum, x) -> sum + x, [1], 'a');
--! ILLEGAL_TYPE_OF_ARGUMENT at `sum + x`

-- What no element changes is computed once for a row, with the same results.
SELECT arrayMap(x -> x / arraySum(list), list) FROM (SELECT arrayJoin([[1, 3], [], [5]]) AS list);
--> [0.25,0.75]
--> []
--> [1]
SELECT arrayMap(x -> arrayMap(y -> x * y + length(list), list), list) FROM (SELECT arrayJoin([[1, 2], [3]]) AS list);
--> [[3,4],[4,6]]
--> [[10]]
SELECT arrayFold((sum, x) -> sum + x * arrayMax(list), list, toUInt64(0)) FROM (SELECT arrayJoin([[1, 2], [3]]) AS list);
--> 6
--> 9
SELECT arrayFilter(word -> position(upper(line), word) > 0, ['AB', 'CD']) FROM (SELECT arrayJoin(['xab', 'cd ab']) AS line);
--> ['AB']
--> ['AB','CD']
WITH arraySum(arrayMap(x -> x + 1, list)) AS total SELECT arrayMap(x -> x + total, list) FROM (SELECT arrayJoin([[1, 2], [7]]) AS list);
--> [6,7]
--> [15]

-- Unlike ClickHouse, it does not fail for a row that has no elements, or in a branch that none takes.
SELECT arrayMap(x -> x + intDiv(6, length(list)), list) FROM (SELECT arrayJoin([[1, 2], [], [3]]) AS list);
--> [4,5]
--> []
--> [9]
SELECT arrayMap(x -> if(x > 0, toUInt8(text), 0), list) FROM values('text String, list Array(UInt8)', ('7', [1, 0]), ('no', [0]));
--> [7,0]
--> [0]
SELECT arrayMap(x -> x + toUInt8(text), list) FROM values('text String, list Array(UInt8)', ('7', [1]), ('no', [0]));
--! CANNOT_PARSE_TEXT at `toUInt8(text)`

-- A long array is gone through in batches.
SELECT arraySum(arrayMap(x -> x * number, range(70000))) FROM numbers(1, 2);
--> 2449965000
--> 4899930000

-- Unlike ClickHouse, which copies a captured array for each element, these take little memory.
SELECT arraySum(arrayMap(i -> list[i + 1] - list[i], range(1, length(list)))) FROM (SELECT groupArray(2 * number) AS list FROM numbers(70000)) SETTINGS max_memory_usage = 50000000;
--> 139998
SELECT arrayCount(x -> 2 * x > arrayMax(list), list) FROM (SELECT groupArray(number) AS list FROM numbers(70000)) SETTINGS max_memory_usage = 50000000;
--> 35000
SELECT arraySum(arrayMap(i -> length(arrayResize(list, i % 2)), list)) FROM (SELECT groupArray(number) AS list FROM numbers(3000)) SETTINGS max_memory_usage = 30000000;
--> 1500
