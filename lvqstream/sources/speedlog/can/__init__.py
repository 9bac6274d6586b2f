"""Speed from CAN frames and a DBC, for logs and the live bus alike."""
