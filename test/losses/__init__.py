"""`make find-losses`: looks for statements that run slower under our planner than under the stock one."""
