-- Computed vectors, by the hash of the image file or sentence that they describe, so that all
-- studies share them. `vector` is 32-bit floats, little-endian. Any row can be computed again.
CREATE TABLE features (
    kind    text NOT NULL,
    version integer NOT NULL,
    content text NOT NULL,
    vector  bytea NOT NULL CHECK (length(vector) % 4 = 0),
    PRIMARY KEY (kind, version, content)
);

-- Floats do not compress, and trying costs time.
ALTER TABLE features ALTER vector SET STORAGE EXTERNAL;
