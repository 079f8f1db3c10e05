firth_library(synonyms . PUBLIC firth_exact PRIVATE ICU::uc)
