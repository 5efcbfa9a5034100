-- A link holds a copy of its comparison's sentences, and so goes with it.
CREATE TRIGGER links_go_with_their_comparison BEFORE DELETE ON comparisons
BEGIN
    DELETE FROM links WHERE comparison = old.id;
END;
