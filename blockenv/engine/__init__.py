"""The rules as compiled code: the records that it reads, placing, dealing and stepping."""
