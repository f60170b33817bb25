-- JSON: what is known of a fact that the record has no place for, such as whom a risk works against.
ALTER TABLE facts ADD COLUMN details VARCHAR;
