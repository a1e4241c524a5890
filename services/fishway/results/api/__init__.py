"""The read API that protos/fishway/v1/counts.proto describes. Only a serving process loads it."""
