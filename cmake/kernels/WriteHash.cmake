# Writes a declaration that changes whenever INPUT does: cmake -DINPUT= -DOUTPUT= -P WriteHash.cmake
file(SHA256 "${INPUT}" hash)
file(WRITE "${OUTPUT}" "extern int accel_image_with_hash_${hash};\n")
