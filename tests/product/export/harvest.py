"""usage: harvest.py ADDRESS METHOD. Harvests with Sickle, and prints what it got as JSON."""

import json
import sys

from sickle import Sickle

sickle = Sickle(sys.argv[1], http_method=sys.argv[2])
sets = {one.setName: one.setSpec for one in sickle.ListSets()}
records = list(sickle.ListRecords(metadataPrefix="oai_dc"))
headers = list(sickle.ListIdentifiers(metadataPrefix="pbcore", set=sets["Mill voices"]))
pbcore = sickle.GetRecord(identifier=headers[0].identifier, metadataPrefix="pbcore")
json.dump(
    {
        "name": sickle.Identify().repositoryName,
        "formats": [one.metadataPrefix for one in sickle.ListMetadataFormats()],
        "sets": list(sets),
        "count": len(records),
        "records": {one.header.identifier: None if one.deleted else one.metadata for one in records},
        "in_set": [one.identifier for one in headers],
        "pbcore": pbcore.metadata,
    },
    sys.stdout,
)
