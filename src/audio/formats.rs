//! The formats that ffmpeg may open, by the names of its demuxers.

/// Every demuxer that can give recorded sound and reads only its own file. One that a later ffmpeg
/// adds is refused until someone has made sure of that.
///
/// Left out are those that open other files or addresses (the [`PLAYLISTS`], image2, mlv, rtp, rtsp,
/// sap, sdp, vobsub), those that synthesise sound (libgme, libopenmpt, sbg), and [`BARE_SAMPLES`].
pub const SELF_CONTAINED: &str = "3dostr,4xm,aa,aac,aax,ac3,ac4,ace,acm,act,adp,ads,adx,aea,afc,aiff,aix,\
    alp,amr,amrnb,amrwb,apac,apc,ape,apm,aptx,aptx_hd,argo_asf,argo_brp,argo_cvg,asf,asf_o,ast,au,avi,avr,avs,\
    bethsoftvid,bfi,bfstm,bink,binka,bit,bmv,boa,bonk,brstm,c93,caf,cdxl,codec2,daud,dcstr,derf,dfpwm,dhav,dsf,\
    dsicin,dss,dts,dtshd,dv,dxa,ea,ea_cdata,eac3,epaf,film_cpk,flac,flic,flv,fsb,fwse,g722,g723_1,g728,g729,gdv,\
    genh,gsm,gxf,hca,hcom,hnm,iamf,idcin,iff,ifv,ilbc,ipmovie,ircam,iss,ivr,jv,kux,kvag,laf,lc3,live_flv,lmlm4,\
    loas,luodat,lvf,lxf,matroska,mca,mlp,mm,mmf,moflex,mov,mp3,mpc,mpc8,mpeg,msf,mtaf,mtv,musx,mv,mvi,mxf,mxg,\
    mpegts,nistsphere,nsp,nsv,nut,nuv,ogg,oma,osq,paf,pmp,pp_bnk,psxstr,pva,pvf,qcp,qoa,r3d,redspark,rka,rl2,rm,\
    roq,rpl,rsd,rso,s337m,sbc,scd,sdns,sdr2,sds,sdx,sga,shn,siff,simbiosis_imx,sln,smjpeg,smk,smush,sol,sox,\
    spdif,svag,svs,swf,tak,thp,tiertexseq,tmv,truehd,tta,ty,usm,vag,vividas,vivo,vmd,voc,vpk,vqf,w64,wady,wav,\
    wavarc,wc3movie,wsaud,wsd,wsvqa,wtv,wv,wve,xa,xmd,xmv,xvag,xwma,yop";

const PLAYLISTS: [&str; 4] = ["hls", "concat", "dash", "imf"];
/// ffmpeg would guess their rate, and so their times.
const BARE_SAMPLES: [&str; 8] = ["alaw", "mulaw", "s8", "u8", "s16le", "s16be", "u16le", "u16be"];

/// Why a file in another format is not read.
pub fn refusal(format: &str) -> String {
    if PLAYLISTS.contains(&format) {
        format!("a playlist ({format}), not a recording")
    } else if BARE_SAMPLES.contains(&format) {
        format!("bare samples ({format}), with no header to give their rate; save them as WAV")
    } else {
        format!("not an audio or video format that Hearken reads ({format})")
    }
}
