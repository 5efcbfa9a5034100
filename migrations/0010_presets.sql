-- Settings that name no preset now count a UD treebank as UD does. Until now they compared whole labels, unless the
-- metric was one of UD's further ones. Tasks, and settings that a user chose, keep the counting that they had.

UPDATE comparisons SET settings = iif(
    '&' || settings LIKE '%&metric=%'
        AND '&' || settings || '&' NOT LIKE '%&metric=_as&%'
        AND '&' || settings NOT LIKE '%&metric=ls%',
    'preset=ud&', 'preset=none&'
) || settings
WHERE settings != '' AND '&' || settings NOT LIKE '%&preset=%';

UPDATE suites SET settings = iif(
    '&' || settings LIKE '%&metric=%'
        AND '&' || settings || '&' NOT LIKE '%&metric=_as&%'
        AND '&' || settings NOT LIKE '%&metric=ls%',
    'preset=ud&', 'preset=none&'
) || settings
WHERE settings != '' AND '&' || settings NOT LIKE '%&preset=%';

UPDATE tasks SET rules = json_set(rules, '$.settings', rtrim(
    iif(rules ->> 'metric' IN ('las', 'uas', 'ls'), 'preset=none&', 'preset=ud&') || (rules ->> 'settings'), '&'
))
WHERE '&' || (rules ->> 'settings') NOT LIKE '%&preset=%';
