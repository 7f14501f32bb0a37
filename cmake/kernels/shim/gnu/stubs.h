/* glibc's version includes a list for the host's processor, and fails on a GPU. */
