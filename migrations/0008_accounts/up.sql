CREATE TABLE leads (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE CHECK (name <> ''),
    -- Null until the lead chooses one: there is no default password.
    password_hash text,
    has_password boolean NOT NULL GENERATED ALWAYS AS (password_hash IS NOT NULL) STORED,
    -- An administrator owns every study, including those made on the command line.
    administrator boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE members (
    study_id bigint NOT NULL REFERENCES studies ON DELETE CASCADE,
    lead_id bigint NOT NULL REFERENCES leads ON DELETE CASCADE,
    role text NOT NULL CHECK (role IN ('viewer', 'editor', 'owner')),
    PRIMARY KEY (study_id, lead_id)
);
CREATE INDEX ON members (lead_id);

-- Every check of access reads this.
CREATE VIEW roles AS
SELECT m.study_id, m.lead_id, m.role FROM members m JOIN leads l ON l.id = m.lead_id WHERE NOT l.administrator
UNION ALL
SELECT s.id, l.id, 'owner' FROM studies s, leads l WHERE l.administrator;

-- Sessions, API tokens and one-time sign-in links. Only a secret's SHA-256 is stored.
CREATE TABLE credentials (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    lead_id bigint NOT NULL REFERENCES leads ON DELETE CASCADE,
    kind text NOT NULL CHECK (kind IN ('session', 'token', 'link')),
    secret_hash text NOT NULL UNIQUE,
    label text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    used_at timestamptz,
    expires_at timestamptz
);
CREATE INDEX ON credentials (lead_id);

CREATE TABLE invitations (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id bigint NOT NULL REFERENCES studies ON DELETE CASCADE,
    role text NOT NULL CHECK (role IN ('viewer', 'editor', 'owner')),
    secret_hash text NOT NULL UNIQUE,
    invited_by bigint NOT NULL REFERENCES leads ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);

-- An invitation lapses when its sender stops being an owner, or they could use it to come back.
CREATE VIEW open_invitations AS
SELECT i.id, i.study_id, s.name AS study, i.role, i.secret_hash, l.name AS invited_by, i.expires_at
FROM invitations i
JOIN studies s ON s.id = i.study_id
JOIN leads l ON l.id = i.invited_by
JOIN roles r ON r.study_id = s.id AND r.lead_id = l.id AND r.role = 'owner'
WHERE i.expires_at > now();

-- Recent tries at a password. They are kept here so that every server counts the same ones.
CREATE TABLE sign_in_attempts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    address text NOT NULL,
    at timestamptz NOT NULL DEFAULT now()
);
