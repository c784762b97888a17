// Command empty does nothing: no hook in Go can be faster.
package main

func main() {}
