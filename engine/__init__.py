"""The rules of Reversteem, with no I/O and no clock. Times are seconds since 1970, UTC."""
