-- What would mend a failed job, as a word that the command line and the pages each turn into their own advice.
ALTER TABLE jobs ADD error_hint text;
