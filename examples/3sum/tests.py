from solution import three_sum

assert three_sum([-3, 1, 2, 0, 3]) == [[-3, 0, 3], [-3, 1, 2]]
assert three_sum([0, 0, 0, 0]) == [[0, 0, 0]]
assert three_sum([-2, 1, 1, 1, -2, 4]) == [[-2, -2, 4], [-2, 1, 1]]
assert three_sum([1, 2]) == []
assert three_sum(list(range(1, 1001))) == []
