out/mq: mq.cpp
	mkdir -p out
	$(CXX) -std=c++20 -O1 -Wall -Wextra -pthread -o $@ $<
