"""One tenant's kernels fail in every way, while another tenant's jobs must all succeed."""
