-- A result is as wide as the wider operand, and signed if either is.
SELECT bitAnd(12, 10), bitOr(12, 10), bitXor(12, 10), bitNot(12);
--> 8	14	6	243
SELECT bitAnd(toInt8(-1), toUInt16(300)) AS r, toTypeName(r);
--> 300	Int16
SELECT bitNot(toInt32(0)), bitNot(toUInt64(0)), bitNot(2.9);
--> -1	18446744073709551615	-3

-- A shift drops the bits that leave the type, and a right shift keeps the sign.
SELECT bitShiftLeft(toUInt8(129), 1), bitShiftLeft(toUInt16(129), 1), bitShiftRight(toInt8(-8), 1), bitShiftRight(255, 4);
--> 2	258	-4	15
SELECT bitShiftLeft(toUInt64(1), 62 + number) FROM numbers(2);
--> 4611686018427387904
--> 9223372036854775808
SELECT bitShiftLeft(1, -1);
--! ARGUMENT_OUT_OF_BOUND at `bitShiftLeft(1, -1)`
SELECT bitRotateLeft(toUInt8(129), 1), bitRotateRight(toUInt8(129), 1);
--> 3	192
SELECT byteSwap(toUInt16(1)), byteSwap(toInt32(-2)), byteSwap(toUInt8(7));
--> 256	-16777217	7

-- Bits are counted in the value's own width.
SELECT bitCount(toInt8(-1)), bitCount(toInt64(-1)), bitCount(0), bitCount(1.);
--> 8	64	0	10
SELECT bitCount('ab') AS r, toTypeName(r), bitCount(toFixedString('ab', 2)) AS f, toTypeName(f);
--> 6	UInt64	6	UInt16
SELECT bitHammingDistance(7, 8), bitHammingDistance(toFixedString('a', 1), toFixedString('b', 1));
--> 4	2

-- A test of several bits is NULL if any position is, even where the others decide.
SELECT bitTest(5, number) FROM numbers(3);
--> 1
--> 0
--> 1
SELECT bitTestAll(5, 0, 2), bitTestAll(5, 0, 1), bitTestAny(5, 1, 2), bitTestAny(5, 1, 3);
--> 1	0	1	0
SELECT bitTestAll(5, 1, nullIf(number, 0)), bitTestAny(5, 0, nullIf(number, 0)) FROM numbers(2);
--> \N	\N
--> 0	1
SELECT bitPositionsToArray(41), bitmaskToArray(41), bitmaskToList(41), bitmaskToList(0);
--> [0,3,5]	[1,8,32]	1,8,32	
SELECT bitmaskToList(nullIf(number * 3, 0)) FROM numbers(2);
--> \N
--> 1,2
SELECT bin(bitSlice('ab', 5, 8));
--> 00010110

-- Bitmaps are sets of integers.
SELECT bitmapToArray(bitmapAnd(bitmapBuild([1, 2, 3]), bitmapBuild([3, 4])));
--> [3]
SELECT arraySort(bitmapToArray(bitmapXor(bitmapBuild([1, 2, 3]), bitmapBuild([3, 4]))));
--> [1,2,4]
SELECT bitmapOrCardinality(bitmapBuild([1, 2]), bitmapBuild([2, 9])), bitmapAndnotCardinality(bitmapBuild([1, 2]), bitmapBuild([2]));
--> 3	1
SELECT bitmapHasAll(bitmapBuild([1, 2]), bitmapBuild(emptyArrayUInt8())), bitmapHasAny(bitmapBuild([1, 2]), bitmapBuild([3]));
--> 1	0
SELECT bitmapContains(bitmapBuild([1, 2]), nullIf(number, 0)) FROM numbers(4);
--> \N
--> 1
--> 1
--> 0
SELECT bitmapMin(bitmapBuild([7, 3])), bitmapMax(bitmapBuild([7, 3])), bitmapCardinality(bitmapBuild([7, 7]));
--> 3	7	1
SELECT bitmapToArray(bitmapSubsetInRange(bitmapBuild([1, 5, 9]), 5, 9)), bitmapToArray(bitmapSubsetLimit(bitmapBuild([1, 5, 9]), 2, 1));
--> [5]	[5]

-- Unlike ClickHouse, which counts in the type of the values and so gives 0 here.
SELECT groupBitmap(toUInt8(number)) FROM numbers(256);
--> 256

-- In a distance, a negative number has 64 bits.
SELECT bitHammingDistance(toInt8(-1), 0), bitHammingDistance(toInt32(-2), toInt8(-1)), bitHammingDistance(255, 0);
--> 64	1	8
