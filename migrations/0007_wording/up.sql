-- How descriptions say an attribute, such as "has darker hair". Workers' questions do not use it.
ALTER TABLE attributes
    ADD COLUMN more_phrase text,
    ADD COLUMN less_phrase text,
    ADD CHECK ((more_phrase IS NULL) = (less_phrase IS NULL));

CREATE VIEW exported_wordings AS
SELECT study_id, id, more_phrase, less_phrase FROM attributes WHERE more_phrase IS NOT NULL;
